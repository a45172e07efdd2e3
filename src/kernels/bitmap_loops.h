/* Part of loops.h: combining and counting bits. */
#ifndef BS_BITMAP_LOOPS_H
#define BS_BITMAP_LOOPS_H

#include "kernels/kernels.h"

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

#endif
