#include "freeing.h"

#include "server.h"

#include <pthread.h>
#include <stdbool.h>

enum { LEAST_DEFERRED_BYTES = 1 << 20 };

struct block {
    struct block *next;
};

/* The server frees whole values on threads of its own, which have nothing to defer. */
static _Thread_local bool is_deferring;
static struct block *deferred;

void defer_frees(void) {
    is_deferring = true;
}

void free_block(void *memory) {
    if (!is_deferring || server.MallocSize(memory) < LEAST_DEFERRED_BYTES) {
        server.Free(memory);
        return;
    }
    struct block *block = memory;
    block->next = deferred;
    deferred = block;
}

static void *free_list(void *first) {
    for (struct block *block = first, *next; block; block = next) {
        next = block->next;
        server.Free(block);
    }
    return NULL;
}

/* One thread takes all the blocks. A second could not get its stack while the first is freeing. */
void start_deferred_frees(void) {
    is_deferring = false;
    if (!deferred)
        return;
    pthread_t thread;
    if (pthread_create(&thread, NULL, free_list, deferred) == 0)
        pthread_detach(thread);
    else
        free_list(deferred);
    deferred = NULL;
}
