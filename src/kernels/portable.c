/* Plain C. This kernel defines the bits; the others must match it. */
#include "kernels/layout.h"

#include <string.h>

typedef struct {
    uint64_t lanes[BS_LINE_WORDS];
} line;

#define RETURN_LANES(expression)                                                                   \
    line result;                                                                                   \
    for (unsigned i = 0; i < BS_LINE_WORDS; i++)                                                   \
        result.lanes[i] = (expression);                                                            \
    return result

static inline line line_load(const uint64_t *words) {
    RETURN_LANES(words[i]);
}
static inline void line_store(uint64_t *words, line a) {
    memcpy(words, a.lanes, sizeof a);
}
static inline line line_zero(void) {
    RETURN_LANES(0);
}
static inline line line_or(line a, line b) {
    RETURN_LANES(a.lanes[i] | b.lanes[i]);
}
static inline line line_and(line a, line b) {
    RETURN_LANES(a.lanes[i] & b.lanes[i]);
}
static inline line line_xor(line a, line b) {
    RETURN_LANES(a.lanes[i] ^ b.lanes[i]);
}
static inline line line_andnot(line a, line b) {
    RETURN_LANES(a.lanes[i] & ~b.lanes[i]);
}
static inline line line_add(line a, line b) {
    RETURN_LANES(a.lanes[i] + b.lanes[i]);
}
static inline line line_popcount(line a) {
    RETURN_LANES(bs_popcount(a.lanes[i]));
}
static inline line line_mask(uint64_t positions) {
    RETURN_LANES(bs_lane_mask(positions, i));
}

static inline bool line_is_zero(line a) {
    uint64_t any = 0;
    for (unsigned i = 0; i < BS_LINE_WORDS; i++)
        any |= a.lanes[i];
    return !any;
}

static inline uint64_t match_bytes(const char *text, char byte) {
    uint64_t matches = 0;
    const char *end = text + BS_LINE_BYTES;
    for (const char *at = text; (at = memchr(at, byte, (size_t)(end - at))); at++)
        matches |= UINT64_C(1) << (at - text);
    return matches;
}

static inline uint32_t match_range(const char *text, char first, char last) {
    uint32_t matches = 0;
    for (unsigned i = 0; i < BS_HASH_BLOCK_BYTES; i++)
        matches |= (uint32_t)(text[i] >= first && text[i] <= last) << i;
    return matches;
}

static inline uint64_t block_products(const char *bytes, size_t block) {
    const uint32_t *offsets = bs_hash_offsets + block * BS_HASH_BLOCK_WORDS;
    uint32_t words[BS_HASH_BLOCK_WORDS];
    memcpy(words, bytes, sizeof words);
    uint64_t sum = 0;
    for (size_t i = 0; i < BS_HASH_BLOCK_WORDS; i += 2)
        sum += (uint64_t)(words[i] + offsets[i]) * (words[i + 1] + offsets[i + 1]);
    return sum;
}

BS_INLINE bitsift_hash sum_products(const char *key, size_t size, size_t blocks) {
    bitsift_hash sums = {0, 0};
    for (size_t block = 0; block < blocks; block++) {
        sums.low += block_products(bs_hash_block(key, size, block, blocks), block);
        sums.high += block_products(bs_hash_block(key, size, block, blocks), block + 1);
    }
    return sums;
}

#include "kernels/loops.h"

const struct bs_kernel bs_portable_kernel = BS_KERNEL("portable");
