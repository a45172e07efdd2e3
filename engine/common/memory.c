/* Each block of memory starts with a link in its scope's ring of blocks. */
#include "common/memory.h"

#include "common/messages.h"
#include "common/scope_insides.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(struct link) % _Alignof(max_align_t) == 0, "a block must stay aligned");

void explain_lack_of_memory(const char *message) {
    this_thread->scope->lack_of_memory = message;
}

void die_for_lack_of_memory(void) {
    die_of(ENOMEM, "%s", this_thread->scope->lack_of_memory);
}

void *resize(void *memory, size_t size) {
    struct link *old = memory ? (struct link *)memory - 1 : NULL;
    if (old)
        unlink_member(old);
    struct link *block = size < PTRDIFF_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (block || old)
        link_newest(&this_thread->scope->blocks, block ? block : old);
    die_if_out_of_memory(!block);
    return block + 1;
}

void release(void *memory) {
    if (!memory)
        return;
    unlink_member((struct link *)memory - 1);
    free((struct link *)memory - 1);
}

void *allocate_zeroed(size_t size) {
    return memset(resize(NULL, size), 0, size);
}

char *copy_string(const char *text) {
    return memcpy(resize(NULL, strlen(text) + 1), text, strlen(text) + 1);
}

void *allocate_pages(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    die_if_out_of_memory(memory == MAP_FAILED);
    madvise(memory, size, MADV_HUGEPAGE);
    return hold_pages(memory, size);
}

void free_all_blocks(struct scope *scope) {
    for (struct link *block = scope->blocks.older, *older; block != &scope->blocks; block = older) {
        older = block->older;
        free(block);
    }
}

/* ---- Holdings ---- */

struct holding {
    struct link link;
    void *thing;              /* NULL for a descriptor */
    void (*end)(void *thing); /* NULL for that and for pages */
    size_t size;
    int fd;
};

static void end_holding(const struct holding *holding) {
    if (holding->end)
        holding->end(holding->thing);
    else if (holding->thing)
        munmap(holding->thing, holding->size);
    else
        close(holding->fd);
}

static void add_holding(struct holding holding) {
    struct holding *kept = malloc(sizeof *kept);
    if (!kept)
        end_holding(&holding);
    die_if_out_of_memory(!kept);
    *kept = holding;
    link_newest(&this_thread->scope->holdings, &kept->link);
}

void *hold(void *thing, void (*end)(void *thing)) {
    if (thing)
        add_holding((struct holding){.thing = thing, .end = end});
    return thing;
}

void *hold_pages(void *pages, size_t size) {
    add_holding((struct holding){.thing = pages, .size = size});
    return pages;
}

static void free_set(void *set) {
    bitsift_free(set);
}

bitsift_set *hold_set(bitsift_set *set) {
    return hold(set, free_set);
}

int hold_descriptor(int fd) {
    if (fd >= 0)
        add_holding((struct holding){.fd = fd});
    return fd;
}

static bool is_holding_of(const struct link *link, const void *thing, int fd) {
    const struct holding *holding = (const struct holding *)link;
    return holding->thing == thing && holding->fd == fd;
}

/* Things are mostly let go in the order in which they came, or in the opposite one. So the search
 * starts from both ends. The thing must be held. */
static struct holding *find_holding(const void *thing, int fd) {
    struct scope *scope = this_thread->scope;
    pthread_mutex_lock(&scope->lock);
    struct link *young = scope->holdings.older, *old = scope->holdings.newer;
    while (!is_holding_of(young, thing, fd) && !is_holding_of(old, thing, fd)) {
        young = young->older;
        old = old->newer;
    }
    struct link *found = is_holding_of(young, thing, fd) ? young : old;
    pthread_mutex_unlock(&scope->lock);
    return (struct holding *)found;
}

static void remove_holding(struct holding *holding, bool ends) {
    unlink_member(&holding->link);
    if (ends)
        end_holding(holding);
    free(holding);
}

void let_go(const void *thing) {
    if (thing)
        remove_holding(find_holding(thing, 0), true);
}

void close_descriptor(int fd) {
    if (fd >= 0)
        remove_holding(find_holding(NULL, fd), true);
}

void disown(const void *thing) {
    remove_holding(find_holding(thing, 0), false);
}

void let_go_of_all(struct scope *scope) {
    while (scope->holdings.older != &scope->holdings)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it has left the ring before it is freed */
        remove_holding((struct holding *)scope->holdings.older, true);
}
