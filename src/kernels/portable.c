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
static inline line line_mask(uint64_t word, unsigned lanes) {
    RETURN_LANES(bs_lane_mask(word, lanes, i));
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

#include "kernels/loops.h"

const struct bs_kernel bs_portable_kernel = BS_KERNEL("portable");
