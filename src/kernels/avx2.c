/* A line is two 256-bit vectors. */
#include "kernels/hash_avx2.h"
#include "kernels/layout.h"

#include <immintrin.h>

typedef struct {
    __m256i low, high;
} line;

#define BOTH_HALVES(operation, a, b)                                                               \
    ((line){operation((a).low, (b).low), operation((a).high, (b).high)})

static inline line line_load(const uint64_t *words) {
    const __m256i *halves = (const __m256i *)words;
    return (line){_mm256_load_si256(halves), _mm256_load_si256(halves + 1)};
}

static inline void line_store(uint64_t *words, line a) {
    _mm256_store_si256((__m256i *)words, a.low);
    _mm256_store_si256((__m256i *)words + 1, a.high);
}

static inline line line_zero(void) {
    return (line){_mm256_setzero_si256(), _mm256_setzero_si256()};
}
static inline line line_or(line a, line b) {
    return BOTH_HALVES(_mm256_or_si256, a, b);
}
static inline line line_and(line a, line b) {
    return BOTH_HALVES(_mm256_and_si256, a, b);
}
static inline line line_xor(line a, line b) {
    return BOTH_HALVES(_mm256_xor_si256, a, b);
}
static inline line line_andnot(line a, line b) {
    return BOTH_HALVES(_mm256_andnot_si256, b, a);
}
static inline line line_add(line a, line b) {
    return BOTH_HALVES(_mm256_add_epi64, a, b);
}

static inline bool line_is_zero(line a) {
    __m256i any = _mm256_or_si256(a.low, a.high);
    return _mm256_testz_si256(any, any);
}

static inline line line_mask(uint64_t word, unsigned lanes) {
    __m256i copies = _mm256_set1_epi64x((long long)word), field = _mm256_set1_epi64x(63);
    line shifted = {_mm256_srlv_epi64(copies, _mm256_setr_epi64x(0, 6, 12, 18)),
                    _mm256_srlv_epi64(copies, _mm256_setr_epi64x(24, 30, 36, 42))};
    line positions = line_and(shifted, (line){field, field});
    line window = line_load(bs_lane_windows[lanes - 1][word >> BS_WINDOW_SHIFT]);
    return BOTH_HALVES(_mm256_sllv_epi64, window, positions);
}

/* Looks up each nibble's count, then sums each lane's bytes. */
static inline __m256i popcount_lanes(__m256i bits) {
    const __m256i counts =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(0x0f);
    __m256i low = _mm256_shuffle_epi8(counts, _mm256_and_si256(bits, nibble));
    __m256i high =
        _mm256_shuffle_epi8(counts, _mm256_and_si256(_mm256_srli_epi64(bits, 4), nibble));
    return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

static inline line line_popcount(line a) {
    return (line){popcount_lanes(a.low), popcount_lanes(a.high)};
}

static inline uint64_t match_half(const char *text, char byte) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)text);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte)));
}

static inline uint64_t match_bytes(const char *text, char byte) {
    return match_half(text, byte) | match_half(text + 32, byte) << 32;
}

#include "kernels/loops.h"

const struct bs_kernel bs_avx2_kernel = BS_KERNEL("avx2");
