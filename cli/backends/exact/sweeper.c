#include "backends/exact/sweeper.h"

#include <fcntl.h>
#include <poll.h>

enum { SWEPT_AT_ONCE = 4 << 20, REST_MILLISECONDS = 10 };

static void *sweep(void *context) {
    struct sweeper *sweeper = context;
    const struct partitions *partitions = sweeper->partitions;
    uint64_t swept[MOST_PARTITIONS] = {0};
    while (sweeper->is_running) {
        for (size_t i = 0; i < partitions->count; i++) {
            uint64_t end = sweeper->read_bytes[i] / SWEPT_AT_ONCE * SWEPT_AT_ONCE;
            if (end > swept[i])
                fallocate(partitions->each[i].spill.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                          (off_t)swept[i], (off_t)(end - swept[i]));
            swept[i] = end;
        }
        poll(NULL, 0, REST_MILLISECONDS);
    }
    return NULL;
}

void start_sweeper(struct sweeper *sweeper, const struct partitions *partitions) {
    sweeper->partitions = partitions;
    sweeper->is_running = true;
    if (pthread_create(&sweeper->thread, NULL, sweep, sweeper) != 0)
        sweeper->is_running = false;
}

void note_progress(struct sweeper *sweeper) {
    for (size_t i = 0; i < sweeper->partitions->count; i++)
        atomic_store_explicit(&sweeper->read_bytes[i], sweeper->partitions->each[i].keys.offset,
                              memory_order_release);
}

void stop_sweeper(struct sweeper *sweeper) {
    if (atomic_exchange(&sweeper->is_running, false))
        pthread_join(sweeper->thread, NULL);
}
