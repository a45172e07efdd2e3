/* Which bits a key has in the blocked layout. Saved filters depend on every constant here. */
#ifndef BS_PLACEMENT_H
#define BS_PLACEMENT_H

#include "base/memory.h"
#include "kernels/hash.h"

enum { BS_MAX_SEGMENTS = 16 };

/* A stage is cut into `segments` equal parts, and a key has one cache line in each. A cache line is
 * eight lanes of 64 bits. The key sets one bit in each of `lanes` neighbouring lanes, which may
 * wrap around the end. Those lanes are open to the key, and the others are closed. */
struct bs_geometry {
    uint64_t segment_length; /* in cache lines */
    unsigned segments, lanes;
    uint64_t salt; /* for bs_spread; 0 in an old stage, one that release 0.1 made */
};

BS_INLINE uint64_t bs_folded_product(uint64_t a, uint64_t b) {
    struct bs_product product = bs_multiply(a, b);
    return product.low ^ product.high;
}

/* Never 0, and unrelated for neighbouring seeds. */
static inline uint64_t bs_salt_of(uint64_t seed) {
    uint64_t once =
        bs_folded_product(seed ^ UINT64_C(0x243f6a8885a308d3), UINT64_C(0x9e3779b97f4a7c15));
    return bs_folded_product(once, UINT64_C(0xbf58476d1ce4e5b9)) | 1;
}

/* A segment sees 64 bits of a hash. In the fast hash a difference between two keys only carries
 * upward, so keys that differ in the top bits of their words differ in just 33 bits of each half.
 * The product brings both halves into all 64 bits, and the sum keeps the rest for later segments.
 * The salt is what makes a seed count for integers, whose hash it only shifts. */
BS_INLINE bitsift_hash bs_spread_by(bitsift_hash hash, uint64_t salt) {
    uint64_t low = hash.low ^ salt;
    return (bitsift_hash){bs_folded_product(low, hash.high ^ UINT64_C(0x13198a2e03707344)),
                          low + hash.high};
}

BS_INLINE bitsift_hash bs_spread(bitsift_hash hash, uint64_t salt) {
    return salt ? bs_spread_by(hash, salt) : hash;
}

/* The 64 bits that place a spread hash in one segment. They are mixed afresh for each segment:
 * taking low + segment * high as it is makes small filters miss tight rates a hundredfold. */
BS_INLINE uint64_t bs_segment_word(bitsift_hash hash, unsigned segment) {
    uint64_t state = hash.low + segment * hash.high;
    return bs_folded_product(state ^ UINT64_C(0xd6e8feb86659fd93), state);
}

/* A geometry as the loops want it. */
struct bs_grid {
    uint64_t segment_length, salt;
    const uint64_t *closed_lanes; /* a row of bs_closed_lanes */
    unsigned segments;
};

/* By the number of open lanes less one, and then by where they start: a word that has 64 in the
 * byte of each closed lane. */
extern const uint64_t bs_closed_lanes[BS_LANES][BS_LANES];

BS_INLINE struct bs_grid bs_grid_of(struct bs_geometry geometry) {
    return (struct bs_grid){geometry.segment_length, geometry.salt,
                            bs_closed_lanes[geometry.lanes - 1], geometry.segments};
}

struct bs_place {
    uint64_t cache_line; /* within the segment */
    /* Byte i is the key's bit in lane i, or 64 and more for a closed lane. A vector
     * shift by that much gives zero, so a kernel makes the mask with one shuffle and one shift. */
    uint64_t positions;
};

/* Takes a spread hash. The multiplication keeps the choice of cache line apart from that
 * of bits. */
BS_INLINE struct bs_place bs_place_in(const struct bs_grid *grid, unsigned segment,
                                      bitsift_hash hash) {
    uint64_t word = bs_segment_word(hash, segment);
    struct bs_product scaled =
        bs_multiply(word * UINT64_C(0x9e3779b97f4a7c15), grid->segment_length);
    return (struct bs_place){scaled.high, (word & UINT64_C(0x3f3f3f3f3f3f3f3f)) |
                                              grid->closed_lanes[scaled.low >> 61]};
}

BS_INLINE uint64_t bs_lane_mask(uint64_t positions, unsigned lane) {
    uint8_t position = (uint8_t)(positions >> 8 * lane);
    return (uint64_t)(position < 64) << position % 64;
}

#endif
