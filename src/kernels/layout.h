/* Which bits a key has in the blocked layout. Saved filters depend on every constant here. */
#ifndef BS_LAYOUT_H
#define BS_LAYOUT_H

#include "base/memory.h"
#include "kernels/hash.h"

enum { BS_MAX_SEGMENTS = 16, BS_LANE_BITS = 6, BS_WINDOW_SHIFT = 61 };

/* A stage is `segments` equal runs of cache lines, and a key has one line in each. There it sets
 * one bit in each of `lanes` neighbouring 64-bit lanes. */
struct bs_geometry {
    uint64_t segment_lines;
    unsigned segments, lanes;
};

/* The 64 bits that place a key in one segment. They are mixed afresh for each segment: taking
 * low + segment * high as it is makes small filters miss tight rates a hundredfold. */
BS_INLINE uint64_t bs_line_word(bitsift_hash hash, unsigned segment) {
    uint64_t state = hash.low + segment * hash.high;
    bs_uint128 product = (bs_uint128)state * (state ^ UINT64_C(0xd6e8feb86659fd93));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Where the key's line starts, in words. The multiplication keeps the choice of line apart from
 * the choice of bits, which reads the same word. */
BS_INLINE uint64_t bs_line_offset(uint64_t word, unsigned segment, uint64_t segment_lines) {
    uint64_t line = bs_multiply_high(word * UINT64_C(0x9e3779b97f4a7c15), segment_lines);
    return (segment * segment_lines + line) * BS_LINE_WORDS;
}

/* The key's bit in one lane of its line, or 0 if the lane is outside its window. */
BS_INLINE uint64_t bs_lane_mask(uint64_t word, unsigned lanes, unsigned lane) {
    uint64_t in_window = (lane + (word >> BS_WINDOW_SHIFT)) % BS_LINE_WORDS < lanes;
    return in_window << ((word >> (BS_LANE_BITS * lane)) % 64);
}

/* [lanes - 1][word >> BS_WINDOW_SHIFT][lane]: 1 inside the window, for the vector kernels. */
typedef uint64_t bs_windows[BS_LINE_WORDS][BS_LINE_WORDS];
extern const bs_windows bs_lane_windows[BS_LINE_WORDS];

#endif
