/* What a job takes from the system. Each call dies if there is no memory, so that no caller has to
 * check. What is not given back goes with the scope, so only what would pile up need be. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include "bitsift_front_ends.h"

/* As realloc and free. */
void *resize(void *memory, size_t size);
void release(void *memory);
void *allocate_zeroed(size_t size);
char *copy_string(const char *text);

/* Zeroed memory straight from the system, and on huge pages if it is large. Unlike that of malloc,
 * it surely goes back to the system at let_go. */
void *allocate_pages(size_t size);

/* Each hands something to the scope, and returns it. NULL and -1 pass through. A scope lets go of
 * its newest holding first, and frees its memory last. `end` must not die. */
void *hold(void *thing, void (*end)(void *thing));
void *hold_pages(void *pages, size_t size);
bitsift_set *hold_set(bitsift_set *set);
int hold_descriptor(int fd);

/* The first two end a holding now, and the third leaves the thing to its caller. */
void let_go(const void *thing);
void close_descriptor(int fd);
void disown(const void *thing);

_Noreturn void die_for_lack_of_memory(void);
/* For a library that allocates for itself. */
static inline void die_if_out_of_memory(bool has_failed) {
    if (has_failed)
        die_for_lack_of_memory();
}

/* What to die with from now on. Call it before any thread starts. */
void explain_lack_of_memory(const char *message);

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

#endif
