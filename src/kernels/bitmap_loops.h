/* Part of loops.h: combining and counting bits. */
#ifndef BS_BITMAP_LOOPS_H
#define BS_BITMAP_LOOPS_H

#include "kernels/kernels.h"

#include <string.h>

BS_INLINE uint64_t sum_lanes(vector counts) {
    _Alignas(BS_CACHE_LINE_BYTES) uint64_t lanes[BS_LANES];
    vector_store(lanes, counts);
    uint64_t sum = 0;
    for (unsigned i = 0; i < BS_LANES; i++)
        sum += lanes[i];
    return sum;
}

BS_INLINE uint64_t combine_with(vector (*operate)(vector, vector), const uint64_t *a,
                                const uint64_t *b, uint64_t *result, size_t cache_lines) {
    vector counts = vector_zero();
    for (size_t i = 0; i < cache_lines * BS_LANES; i += BS_LANES) {
        vector combined = operate(vector_load(a + i), vector_load(b + i));
        if (result)
            vector_store(result + i, combined);
        counts = vector_add(counts, vector_popcount(combined));
    }
    return sum_lanes(counts);
}

static uint64_t combine(bitsift_operation operation, const uint64_t *a, const uint64_t *b,
                        uint64_t *result, size_t cache_lines) {
    switch (operation) {
    case BITSIFT_OR:
        return combine_with(vector_or, a, b, result, cache_lines);
    case BITSIFT_AND:
        return combine_with(vector_and, a, b, result, cache_lines);
    case BITSIFT_XOR:
        return combine_with(vector_xor, a, b, result, cache_lines);
    default:
        return combine_with(vector_andnot, a, b, result, cache_lines);
    }
}

static uint64_t count_bits(const uint64_t *words, size_t cache_lines) {
    return combine_with(vector_or, words, words, NULL, cache_lines);
}

static uint32_t count_runs(const uint64_t *words, uint32_t most) {
    uint32_t runs = 0;
    uint64_t carry = 0;
    for (size_t i = 0; i < BS_PAGE_WORDS && runs <= most; i++) {
        runs += bs_popcount(words[i] & ~(words[i] << 1 | carry));
        carry = words[i] >> 63;
    }
    return runs;
}

/* A loop over one word's bits would mispredict its end. So a word first gives a fixed number of
 * values, of which the surplus is overwritten. The caller's array must not get that surplus. */
static size_t list_bits(const uint64_t *words, uint32_t from, uint64_t base, uint64_t *values,
                        size_t capacity) {
    enum { AT_ONCE = 10, BATCH = 256 };
    uint64_t batch[BATCH + 64], mask = UINT64_MAX << from % 64;
    size_t count = 0, i = from / 64;
    while (i < BS_PAGE_WORDS && count < capacity) {
        size_t size = 0, wanted = bs_min(capacity - count, BATCH);
        for (; i < BS_PAGE_WORDS && size < wanted; i++, mask = UINT64_MAX) {
            uint64_t word = words[i] & mask, *out = batch + size;
            size += bs_popcount(word);
            for (size_t j = 0; j < AT_ONCE; j++, word &= word - 1)
                *out++ = base + i * 64 + bs_lowest_bit(word | UINT64_C(1) << 63);
            for (; word; word &= word - 1)
                *out++ = base + i * 64 + bs_lowest_bit(word);
        }
        size = bs_min(size, capacity - count);
        memcpy(values + count, batch, size * sizeof *values);
        count += size;
    }
    return count;
}

#endif
