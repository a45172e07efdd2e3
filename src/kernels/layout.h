/* Which bits a key has in the blocked layout. Saved filters depend on every constant here. */
#ifndef BS_LAYOUT_H
#define BS_LAYOUT_H

#include "base/memory.h"
#include "kernels/hash.h"

enum { BS_MAX_SEGMENTS = 16 };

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
    struct bs_product product = bs_multiply(state ^ UINT64_C(0xd6e8feb86659fd93), state);
    return product.low ^ product.high;
}

/* A geometry as the loops want it. */
struct bs_grid {
    uint64_t segment_lines;
    const uint64_t *closed_lanes; /* by the window's turn: 64 in the byte of each lane outside it */
    unsigned segments;
};

extern const uint64_t bs_closed_lanes[BS_LINE_WORDS][BS_LINE_WORDS];

BS_INLINE struct bs_grid bs_grid_of(struct bs_geometry geometry) {
    return (struct bs_grid){geometry.segment_lines, bs_closed_lanes[geometry.lanes - 1],
                            geometry.segments};
}

struct bs_place {
    uint64_t line; /* within the segment */
    /* Byte i is the key's bit in lane i, or 64 and more for a lane outside its window. A vector
     * shift by that much gives zero, so a kernel makes the mask with one shuffle and one shift. */
    uint64_t positions;
};

/* The multiplication keeps the choice of line apart from the choice of bits. */
BS_INLINE struct bs_place bs_place_in(const struct bs_grid *grid, unsigned segment,
                                      bitsift_hash hash) {
    uint64_t word = bs_line_word(hash, segment);
    struct bs_product scaled =
        bs_multiply(word * UINT64_C(0x9e3779b97f4a7c15), grid->segment_lines);
    return (struct bs_place){scaled.high, (word & UINT64_C(0x3f3f3f3f3f3f3f3f)) |
                                              grid->closed_lanes[scaled.low >> 61]};
}

BS_INLINE uint64_t bs_lane_mask(uint64_t positions, unsigned lane) {
    uint8_t position = (uint8_t)(positions >> 8 * lane);
    return (uint64_t)(position < 64) << position % 64;
}

#endif
