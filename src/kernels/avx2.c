/* The AVX2 kernel. It holds a cache line in two 256-bit registers. */
#include "kernels/placement.h"
#include "kernels/text_avx2.h"

#include <immintrin.h>

typedef struct {
    __m256i low, high;
} vector;

#define BOTH_HALVES(operation, a, b)                                                               \
    ((vector){operation((a).low, (b).low), operation((a).high, (b).high)})

static inline vector vector_load(const uint64_t *words) {
    const __m256i *halves = (const __m256i *)words;
    return (vector){_mm256_load_si256(halves), _mm256_load_si256(halves + 1)};
}

static inline void vector_store(uint64_t *words, vector a) {
    _mm256_store_si256((__m256i *)words, a.low);
    _mm256_store_si256((__m256i *)words + 1, a.high);
}

static inline vector vector_zero(void) {
    return (vector){_mm256_setzero_si256(), _mm256_setzero_si256()};
}
static inline vector vector_or(vector a, vector b) {
    return BOTH_HALVES(_mm256_or_si256, a, b);
}
static inline vector vector_and(vector a, vector b) {
    return BOTH_HALVES(_mm256_and_si256, a, b);
}
static inline vector vector_xor(vector a, vector b) {
    return BOTH_HALVES(_mm256_xor_si256, a, b);
}
static inline vector vector_andnot(vector a, vector b) {
    return BOTH_HALVES(_mm256_andnot_si256, b, a);
}
static inline vector vector_add(vector a, vector b) {
    return BOTH_HALVES(_mm256_add_epi64, a, b);
}

static inline vector vector_of_halfwords(unsigned value) {
    __m256i copies = _mm256_set1_epi16((short)value);
    return (vector){copies, copies};
}
static inline vector vector_subtract_halfwords(vector a, vector b) {
    return BOTH_HALVES(_mm256_subs_epu16, a, b);
}

static inline bool vector_is_zero(vector a) {
    __m256i any = _mm256_or_si256(a.low, a.high);
    return _mm256_testz_si256(any, any);
}

static inline vector vector_mask(uint64_t positions) {
    /* A shuffle index with its top bit set gives a zero byte. */
    const long long zeros = -256;
    __m256i copies = _mm256_set1_epi64x((long long)positions), one = _mm256_set1_epi64x(1);
    vector indexes = {_mm256_setr_epi64x(zeros, zeros + 1, zeros + 2, zeros + 3),
                      _mm256_setr_epi64x(zeros + 4, zeros + 5, zeros + 6, zeros + 7)};
    return (vector){_mm256_sllv_epi64(one, _mm256_shuffle_epi8(copies, indexes.low)),
                    _mm256_sllv_epi64(one, _mm256_shuffle_epi8(copies, indexes.high))};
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

static inline vector vector_popcount(vector a) {
    return (vector){popcount_lanes(a.low), popcount_lanes(a.high)};
}

static inline vector vector_of_pieces(const void *low, const void *high) {
    return (vector){_mm256_loadu_si256(low), _mm256_loadu_si256(high)};
}

static inline __m256i multiply_neighbours(__m256i words, __m256i offsets) {
    words = _mm256_add_epi32(words, offsets);
    return _mm256_mul_epu32(words, _mm256_srli_epi64(words, 32));
}

static inline vector vector_products(vector words, vector offsets) {
    return BOTH_HALVES(multiply_neighbours, words, offsets);
}

static inline vector vector_of_hash(const bitsift_hash *hash) {
    __m256i copies = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)hash));
    return (vector){copies, copies};
}

static inline vector vector_least_products(vector least, vector a, vector b) {
    vector products = BOTH_HALVES(_mm256_mullo_epi32, a, b);
    return BOTH_HALVES(_mm256_min_epu32, least, products);
}

static inline bitsift_hash add_up_halves(vector a) {
    return add_up_each(a.low, a.high);
}

static inline uint64_t match_bytes(const char *text, char byte) {
    return match_range(text, byte, byte) | (uint64_t)match_range(text + 32, byte, byte) << 32;
}

static inline unsigned match_words(vector a, uint64_t word) {
    __m256i copies = _mm256_set1_epi64x((long long)word);
    int low = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a.low, copies)));
    int high = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(a.high, copies)));
    return (unsigned)(low | high << 4);
}

/* Packing works within each half of a register, so the quarters are then put back in order. */
static inline uint32_t match_tags(const uint8_t *line, unsigned tag) {
    const __m256i *halves = (const __m256i *)line;
    __m256i copies = _mm256_set1_epi16((short)tag);
    __m256i packed = _mm256_packs_epi16(_mm256_cmpeq_epi16(_mm256_loadu_si256(halves), copies),
                                        _mm256_cmpeq_epi16(_mm256_loadu_si256(halves + 1), copies));
    return (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(packed, 0xd8));
}

/* There is no unsigned comparison, but a subtraction stops at zero for each item that is not below.
 */
static inline unsigned count_halfwords_below(const uint16_t *items, unsigned value) {
    const __m256i *halves = (const __m256i *)items;
    __m256i copies = _mm256_set1_epi16((short)value), zero = _mm256_setzero_si256();
    __m256i low = _mm256_cmpeq_epi16(_mm256_subs_epu16(copies, _mm256_loadu_si256(halves)), zero);
    __m256i high =
        _mm256_cmpeq_epi16(_mm256_subs_epu16(copies, _mm256_loadu_si256(halves + 1)), zero);
    return bs_popcount(~(uint32_t)_mm256_movemask_epi8(_mm256_packs_epi16(low, high)));
}

enum { ROW_WORDS = 4 };
typedef uint64_t row __attribute__((vector_size(ROW_WORDS * sizeof(uint64_t))));

static inline row multiply_low_halves(row a, row b) {
    return (row)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}
static inline row swap_halves(row a) {
    return (row)_mm256_shuffle_epi32((__m256i)a, 0xb1);
}
/* A shift by 64 gives zero. */
static inline row rotate_right(row a, row bits) {
    return a >> bits | (row)_mm256_sllv_epi64((__m256i)a, (__m256i)(64 - bits));
}
static inline row even_words(row a, row b) {
    return (row)_mm256_permute4x64_epi64(_mm256_unpacklo_epi64((__m256i)a, (__m256i)b), 0xd8);
}
static inline row odd_words(row a, row b) {
    return (row)_mm256_permute4x64_epi64(_mm256_unpackhi_epi64((__m256i)a, (__m256i)b), 0xd8);
}

#include "kernels/derived.h"

#include "kernels/loops.h"

const struct bs_kernel bs_avx2_kernel = BS_KERNEL("avx2");
