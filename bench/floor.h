/* The machine's floor: the time to touch random cache lines and do nothing else, with huge pages
 * and the grouped prefetch that is fastest here. */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FLOOR_LINE_BYTES = 64, FLOOR_GROUP = 8, FLOOR_LEAD = 48, FLOOR_RING = 64 };

struct floor_memory {
    uint8_t *bytes;
    uint64_t lines, random;
};

static inline struct floor_memory floor_allocate(uint64_t size) {
    const size_t huge_page = 2 << 20;
    size_t whole = (size + huge_page - 1) / huge_page * huge_page;
    struct floor_memory memory = {(uint8_t *)aligned_alloc(huge_page, whole),
                                  size / FLOOR_LINE_BYTES, 1};
    if (!memory.bytes)
        abort();
    madvise(memory.bytes, whole, MADV_HUGEPAGE);
    memset(memory.bytes, 1, size);
    return memory;
}

static inline void floor_touch(struct floor_memory *memory, uint64_t count, int writes) {
    struct floor_memory local = *memory;
    volatile uint8_t *ring[FLOOR_RING];
    for (uint64_t at = 0; at < count + FLOOR_LEAD; at += FLOOR_GROUP) {
        for (unsigned i = 0; at < count && i < FLOOR_GROUP; i++) {
            local.random = local.random * UINT64_C(0xd1342543de82ef95) + 1;
            uint8_t *line =
                local.bytes + ((local.random >> 32) * local.lines >> 32) * FLOOR_LINE_BYTES;
            __builtin_prefetch(line);
            ring[at % FLOOR_RING + i] = line;
        }
        for (unsigned i = 0; at >= FLOOR_LEAD && i < FLOOR_GROUP; i++) {
            volatile uint8_t *line = ring[(at - FLOOR_LEAD) % FLOOR_RING + i];
            uint8_t byte = *line;
            if (writes)
                *line = byte;
        }
    }
    *memory = local;
}

#endif
