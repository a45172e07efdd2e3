/* The NEON kernel. It holds a cache line in four 128-bit registers. */
#include "kernels/placement.h"

#include <arm_neon.h>

enum { QUARTERS = 4 };

typedef struct {
    uint64x2_t quarters[QUARTERS];
} vector;

#define RETURN_QUARTERS(expression)                                                                \
    vector result;                                                                                 \
    for (size_t i = 0; i < QUARTERS; i++)                                                          \
        result.quarters[i] = (expression);                                                         \
    return result

static inline vector vector_load(const uint64_t *words) {
    RETURN_QUARTERS(vld1q_u64(words + 2 * i));
}

static inline void vector_store(uint64_t *words, vector a) {
    for (size_t i = 0; i < QUARTERS; i++)
        vst1q_u64(words + 2 * i, a.quarters[i]);
}

static inline vector vector_zero(void) {
    RETURN_QUARTERS(vdupq_n_u64(0));
}
static inline vector vector_or(vector a, vector b) {
    RETURN_QUARTERS(vorrq_u64(a.quarters[i], b.quarters[i]));
}
static inline vector vector_and(vector a, vector b) {
    RETURN_QUARTERS(vandq_u64(a.quarters[i], b.quarters[i]));
}
static inline vector vector_xor(vector a, vector b) {
    RETURN_QUARTERS(veorq_u64(a.quarters[i], b.quarters[i]));
}
static inline vector vector_andnot(vector a, vector b) {
    RETURN_QUARTERS(vbicq_u64(a.quarters[i], b.quarters[i]));
}
static inline vector vector_add(vector a, vector b) {
    RETURN_QUARTERS(vaddq_u64(a.quarters[i], b.quarters[i]));
}

static inline vector vector_of_halfwords(unsigned value) {
    RETURN_QUARTERS(vreinterpretq_u64_u16(vdupq_n_u16((uint16_t)value)));
}
static inline vector vector_subtract_halfwords(vector a, vector b) {
    RETURN_QUARTERS(vreinterpretq_u64_u16(
        vqsubq_u16(vreinterpretq_u16_u64(a.quarters[i]), vreinterpretq_u16_u64(b.quarters[i]))));
}

static inline vector vector_popcount(vector a) {
    RETURN_QUARTERS(
        vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u64(a.quarters[i]))))));
}

static inline bool vector_is_zero(vector a) {
    uint64x2_t any =
        vorrq_u64(vorrq_u64(a.quarters[0], a.quarters[1]), vorrq_u64(a.quarters[2], a.quarters[3]));
    return vmaxvq_u32(vreinterpretq_u32_u64(any)) == 0;
}

/* A shift reads only the low byte of its distance, and goes right where that is negative. */
static inline int64x2_t quarter_positions(uint64_t positions, size_t quarter) {
    static const int64_t distances[BS_LANES] = {0, -8, -16, -24, -32, -40, -48, -56};
    return vreinterpretq_s64_u64(
        vshlq_u64(vdupq_n_u64(positions), vld1q_s64(distances + 2 * quarter)));
}

static inline vector vector_mask(uint64_t positions) {
    RETURN_QUARTERS(vshlq_u64(vdupq_n_u64(1), quarter_positions(positions, i)));
}

/* One bit for each of 32 bytes that are all ones or all zeros. Each byte gets its bit's weight, and
 * three rounds of pairwise sums pack eight to a byte. */
static inline uint32_t pack_bits(const uint8x16_t found[2]) {
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t sums = vpaddq_u8(vandq_u8(found[0], weights), vandq_u8(found[1], weights));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint32_t match_range(const char *text, char first, char last) {
    uint8x16_t found[2];
    for (size_t i = 0; i < 2; i++) {
        uint8x16_t bytes = vld1q_u8((const uint8_t *)text + 16 * i);
        uint8x16_t above = vsubq_u8(bytes, vdupq_n_u8((uint8_t)first));
        found[i] = vcleq_u8(above, vdupq_n_u8((uint8_t)(last - first)));
    }
    return pack_bits(found);
}

/* The load parts the tags' low bytes from their high ones. */
static inline uint32_t match_tags(const uint8_t *line, unsigned tag) {
    uint8x16_t found[2];
    for (size_t i = 0; i < 2; i++) {
        uint8x16x2_t bytes = vld2q_u8(line + 32 * i);
        found[i] = vandq_u8(vceqq_u8(bytes.val[0], vdupq_n_u8((uint8_t)tag)),
                            vceqq_u8(bytes.val[1], vdupq_n_u8((uint8_t)(tag >> 8))));
    }
    return pack_bits(found);
}

static inline uint64_t match_bytes(const char *text, char byte) {
    return match_range(text, byte, byte) | (uint64_t)match_range(text + 32, byte, byte) << 32;
}

/* Each lane's result is narrowed to a halfword, and gets its bit's weight. */
static inline unsigned match_words(vector a, uint64_t word) {
    static const uint16_t weights[BS_LANES] = {1, 2, 4, 8, 16, 32, 64, 128};
    uint32x4_t equal[QUARTERS];
    for (size_t i = 0; i < QUARTERS; i++)
        equal[i] = vreinterpretq_u32_u64(vceqq_u64(a.quarters[i], vdupq_n_u64(word)));
    uint16x8_t all = vuzp1q_u16(vreinterpretq_u16_u32(vuzp1q_u32(equal[0], equal[1])),
                                vreinterpretq_u16_u32(vuzp1q_u32(equal[2], equal[3])));
    return vaddvq_u16(vandq_u16(all, vld1q_u16(weights)));
}

static inline vector vector_of_pieces(const void *low, const void *high) {
    RETURN_QUARTERS(
        vreinterpretq_u64_u8(vld1q_u8((const uint8_t *)(i < 2 ? low : high) + i % 2 * 16)));
}

static inline vector vector_products(vector words, vector offsets) {
    uint32x4_t sums[QUARTERS];
    for (size_t i = 0; i < QUARTERS; i++)
        sums[i] = vaddq_u32(vreinterpretq_u32_u64(words.quarters[i]),
                            vreinterpretq_u32_u64(offsets.quarters[i]));
    vector result;
    for (size_t i = 0; i < QUARTERS; i += 2) {
        uint32x4_t even = vuzp1q_u32(sums[i], sums[i + 1]), odd = vuzp2q_u32(sums[i], sums[i + 1]);
        result.quarters[i] = vmull_u32(vget_low_u32(even), vget_low_u32(odd));
        result.quarters[i + 1] = vmull_high_u32(even, odd);
    }
    return result;
}

static inline vector vector_of_hash(const bitsift_hash *hash) {
    RETURN_QUARTERS(vreinterpretq_u64_u8(vld1q_u8((const uint8_t *)hash)));
}

static inline vector vector_least_products(vector least, vector a, vector b) {
    RETURN_QUARTERS(vreinterpretq_u64_u32(vminq_u32(
        vreinterpretq_u32_u64(least.quarters[i]),
        vmulq_u32(vreinterpretq_u32_u64(a.quarters[i]), vreinterpretq_u32_u64(b.quarters[i])))));
}

static inline bitsift_hash add_up_halves(vector a) {
    return (bitsift_hash){vaddvq_u64(vaddq_u64(a.quarters[0], a.quarters[1])),
                          vaddvq_u64(vaddq_u64(a.quarters[2], a.quarters[3]))};
}

/* Each item that is below gives all ones, which is minus one. */
static inline unsigned count_halfwords_below(const uint16_t *items, unsigned value) {
    uint16x8_t counts = vdupq_n_u16(0), copies = vdupq_n_u16((uint16_t)value);
    for (size_t i = 0; i < QUARTERS; i++)
        counts = vsubq_u16(counts, vcltq_u16(vld1q_u16(items + 8 * i), copies));
    return vaddvq_u16(counts);
}

#include "kernels/derived.h"
#include "kernels/single_rows.h"

#include "kernels/loops.h"

const struct bs_kernel bs_neon_kernel = BS_KERNEL("neon");
