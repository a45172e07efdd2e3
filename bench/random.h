/* The benchmarks' one source of randomness. Peers.java has the same function. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stdint.h>
#include <time.h>

/* One-to-one, so that different numbers give different keys. */
static inline uint64_t scramble(uint64_t number) {
    uint64_t value = (number + 1) * UINT64_C(0xd1342543de82ef95);
    value = (value ^ value >> 32) * UINT64_C(0xaf251af3b0f025b5);
    value = (value ^ value >> 29) * UINT64_C(0xb564ef22ec7aece5);
    return value ^ value >> 32;
}

static inline double nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#endif
