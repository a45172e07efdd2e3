/* Part of loops.h: combining and counting bits. */
#ifndef BS_BITMAP_LOOPS_H
#define BS_BITMAP_LOOPS_H

#include "kernels/kernels.h"

BS_INLINE uint64_t sum_lanes(line counts) {
    _Alignas(BS_LINE_BYTES) uint64_t lanes[BS_LINE_WORDS];
    line_store(lanes, counts);
    uint64_t sum = 0;
    for (unsigned i = 0; i < BS_LINE_WORDS; i++)
        sum += lanes[i];
    return sum;
}

BS_INLINE uint64_t combine_with(line (*operate)(line, line), const uint64_t *a, const uint64_t *b,
                                uint64_t *result, size_t lines) {
    line counts = line_zero();
    for (size_t i = 0; i < lines * BS_LINE_WORDS; i += BS_LINE_WORDS) {
        line combined = operate(line_load(a + i), line_load(b + i));
        if (result)
            line_store(result + i, combined);
        counts = line_add(counts, line_popcount(combined));
    }
    return sum_lanes(counts);
}

static uint64_t combine(bitsift_operation operation, const uint64_t *a, const uint64_t *b,
                        uint64_t *result, size_t lines) {
    switch (operation) {
    case BITSIFT_OR:
        return combine_with(line_or, a, b, result, lines);
    case BITSIFT_AND:
        return combine_with(line_and, a, b, result, lines);
    case BITSIFT_XOR:
        return combine_with(line_xor, a, b, result, lines);
    default:
        return combine_with(line_andnot, a, b, result, lines);
    }
}

static uint64_t count_bits(const uint64_t *words, size_t lines) {
    return combine_with(line_or, words, words, NULL, lines);
}

#endif
