/* Plain C. This kernel defines the bits; the others must match it. */
#include "kernels/placement.h"
#include "kernels/table_line.h"

#include <string.h>

typedef struct {
    uint64_t lanes[BS_LANES];
} vector;

#define RETURN_LANES(expression)                                                                   \
    vector result;                                                                                 \
    for (unsigned i = 0; i < BS_LANES; i++)                                                        \
        result.lanes[i] = (expression);                                                            \
    return result

static inline vector vector_load(const uint64_t *words) {
    RETURN_LANES(words[i]);
}
static inline void vector_store(uint64_t *words, vector a) {
    memcpy(words, a.lanes, sizeof a);
}
static inline vector vector_zero(void) {
    RETURN_LANES(0);
}
static inline vector vector_or(vector a, vector b) {
    RETURN_LANES(a.lanes[i] | b.lanes[i]);
}
static inline vector vector_and(vector a, vector b) {
    RETURN_LANES(a.lanes[i] & b.lanes[i]);
}
static inline vector vector_xor(vector a, vector b) {
    RETURN_LANES(a.lanes[i] ^ b.lanes[i]);
}
static inline vector vector_andnot(vector a, vector b) {
    RETURN_LANES(a.lanes[i] & ~b.lanes[i]);
}
static inline vector vector_add(vector a, vector b) {
    RETURN_LANES(a.lanes[i] + b.lanes[i]);
}
static inline vector vector_popcount(vector a) {
    RETURN_LANES(bs_popcount(a.lanes[i]));
}
static inline vector vector_mask(uint64_t positions) {
    RETURN_LANES(bs_lane_mask(positions, i));
}

static inline vector vector_of_halfwords(unsigned value) {
    RETURN_LANES(value * UINT64_C(0x0001000100010001));
}

static inline vector vector_subtract_halfwords(vector a, vector b) {
    uint16_t left[BS_CACHE_LINE_BYTES / 2], right[BS_CACHE_LINE_BYTES / 2];
    memcpy(left, a.lanes, sizeof left);
    memcpy(right, b.lanes, sizeof right);
    for (unsigned i = 0; i < BS_CACHE_LINE_BYTES / 2; i++)
        left[i] = left[i] > right[i] ? (uint16_t)(left[i] - right[i]) : 0;
    memcpy(a.lanes, left, sizeof left);
    return a;
}

static inline bool vector_is_zero(vector a) {
    uint64_t any = 0;
    for (unsigned i = 0; i < BS_LANES; i++)
        any |= a.lanes[i];
    return !any;
}

static inline uint64_t match_bytes(const char *text, char byte) {
    uint64_t matches = 0;
    const char *end = text + BS_CACHE_LINE_BYTES;
    for (const char *at = text; (at = memchr(at, byte, (size_t)(end - at))); at++)
        matches |= UINT64_C(1) << (at - text);
    return matches;
}

static inline uint32_t match_range(const char *text, char first, char last) {
    uint32_t matches = 0;
    for (unsigned i = 0; i < BS_HASH_PIECE_BYTES; i++)
        matches |= (uint32_t)(text[i] >= first && text[i] <= last) << i;
    return matches;
}

static inline uint32_t match_tags(const uint8_t *line, unsigned tag) {
    uint32_t matches = 0;
    for (unsigned i = 0; i < BS_CACHE_LINE_BYTES / 2; i++)
        matches |= (uint32_t)(bs_tag_at(line, i) == tag) << i;
    return matches;
}

static inline unsigned match_words(vector a, uint64_t word) {
    unsigned matches = 0;
    for (unsigned i = 0; i < BS_LANES; i++)
        matches |= (unsigned)(a.lanes[i] == word) << i;
    return matches;
}

static inline vector vector_of_pieces(const void *low, const void *high) {
    vector result;
    memcpy(result.lanes, low, BS_HASH_PIECE_BYTES);
    memcpy(result.lanes + BS_LANES / 2, high, BS_HASH_PIECE_BYTES);
    return result;
}

static inline uint64_t multiply_neighbours(uint64_t words, uint64_t offsets) {
    return (uint64_t)(uint32_t)(words + offsets) * (uint32_t)((words >> 32) + (offsets >> 32));
}

static inline vector vector_products(vector words, vector offsets) {
    RETURN_LANES(multiply_neighbours(words.lanes[i], offsets.lanes[i]));
}

static inline vector vector_of_hash(const bitsift_hash *hash) {
    RETURN_LANES(i % 2 ? hash->high : hash->low);
}

static inline uint64_t least_product(uint64_t least, uint64_t a, uint64_t b) {
    return bs_min((uint32_t)least, (uint32_t)(a * b));
}

static inline vector vector_least_products(vector least, vector a, vector b) {
    RETURN_LANES(least_product(least.lanes[i], a.lanes[i], b.lanes[i]) |
                 least_product(least.lanes[i] >> 32, a.lanes[i] >> 32, b.lanes[i] >> 32) << 32);
}

static inline bitsift_hash add_up_halves(vector a) {
    return (bitsift_hash){a.lanes[0] + a.lanes[1] + a.lanes[2] + a.lanes[3],
                          a.lanes[4] + a.lanes[5] + a.lanes[6] + a.lanes[7]};
}

static inline unsigned count_halfwords_below(const uint16_t *items, unsigned value) {
    unsigned count = 0;
    for (unsigned step = 16; step > 0; step /= 2)
        count += items[count + step - 1] < value ? step : 0;
    return count + (items[count] < value);
}

#include "kernels/derived.h"
#include "kernels/single_rows.h"

#include "kernels/loops.h"

const struct bs_kernel bs_portable_kernel = BS_KERNEL("portable");
