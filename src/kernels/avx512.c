/* The AVX-512 kernel, which needs parts F, BW, DQ and VL. It holds a cache line in one register. */
#include "kernels/placement.h"
#include "kernels/text_avx2.h"

#include <immintrin.h>

typedef __m512i vector;

static inline vector vector_load(const uint64_t *words) {
    return _mm512_load_si512(words);
}
static inline void vector_store(uint64_t *words, vector a) {
    _mm512_store_si512(words, a);
}
static inline vector vector_zero(void) {
    return _mm512_setzero_si512();
}
static inline vector vector_or(vector a, vector b) {
    return _mm512_or_si512(a, b);
}
static inline vector vector_and(vector a, vector b) {
    return _mm512_and_si512(a, b);
}
static inline vector vector_xor(vector a, vector b) {
    return _mm512_xor_si512(a, b);
}
static inline vector vector_andnot(vector a, vector b) {
    return _mm512_andnot_si512(b, a);
}
static inline vector vector_add(vector a, vector b) {
    return _mm512_add_epi64(a, b);
}
static inline vector vector_of_halfwords(unsigned value) {
    return _mm512_set1_epi16((short)value);
}
static inline vector vector_subtract_halfwords(vector a, vector b) {
    return _mm512_subs_epu16(a, b);
}
static inline bool vector_is_zero(vector a) {
    return _mm512_test_epi64_mask(a, a) == 0;
}

static inline vector vector_mask(uint64_t positions) {
    /* A shuffle index with its top bit set gives a zero byte. */
    vector indexes = _mm512_set_epi64(-249, -250, -251, -252, -253, -254, -255, -256);
    return _mm512_sllv_epi64(_mm512_set1_epi64(1),
                             _mm512_shuffle_epi8(_mm512_set1_epi64((long long)positions), indexes));
}

/* By nibble table, since not every AVX-512 processor has VPOPCNTDQ. */
static inline vector vector_popcount(vector a) {
    const vector counts =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const vector nibble = _mm512_set1_epi8(0x0f);
    vector low = _mm512_shuffle_epi8(counts, vector_and(a, nibble));
    vector high = _mm512_shuffle_epi8(counts, vector_and(_mm512_srli_epi64(a, 4), nibble));
    return _mm512_sad_epu8(_mm512_add_epi8(low, high), vector_zero());
}

static inline vector vector_load_unaligned(const void *bytes) {
    return _mm512_loadu_si512(bytes);
}

static inline uint8_t vector_any(vector a) {
    return _mm512_test_epi64_mask(a, a);
}

static inline vector vector_of_piece(const void *piece) {
    return _mm512_broadcast_i64x4(_mm256_loadu_si256(piece));
}

static inline vector vector_of_pieces(const void *low, const void *high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_si256(low)),
                              _mm256_loadu_si256(high), 1);
}

static inline vector vector_products(vector words, vector offsets) {
    words = _mm512_add_epi32(words, offsets);
    return _mm512_mul_epu32(words, _mm512_srli_epi64(words, 32));
}

static inline vector vector_of_hash(const bitsift_hash *hash) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)hash));
}

static inline vector vector_least_products(vector least, vector a, vector b) {
    return _mm512_min_epu32(least, _mm512_mullo_epi32(a, b));
}

static inline bitsift_hash add_up_halves(vector a) {
    return add_up_each(_mm512_castsi512_si256(a), _mm512_extracti64x4_epi64(a, 1));
}

static inline vector add_neighbours(vector a, vector b) {
    return _mm512_add_epi64(_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b));
}

static inline vector even_quarters(vector a, vector b) {
    return _mm512_shuffle_i32x4(a, b, 0x88);
}
static inline vector odd_quarters(vector a, vector b) {
    return _mm512_shuffle_i32x4(a, b, 0xdd);
}

/* Gives the sums of the first halves of `a`, of its second halves, and then the same for `b`. */
static inline vector add_quarters(vector a, vector b) {
    return _mm512_add_epi64(even_quarters(a, b), odd_quarters(a, b));
}

BS_INLINE void add_up_all_halves(const vector *eight, uint64_t *lows, uint64_t *highs) {
    vector front =
        add_quarters(add_neighbours(eight[0], eight[1]), add_neighbours(eight[2], eight[3]));
    vector back =
        add_quarters(add_neighbours(eight[4], eight[5]), add_neighbours(eight[6], eight[7]));
    vector_store(lows, even_quarters(front, back));
    vector_store(highs, odd_quarters(front, back));
}

static inline uint64_t match_bytes(const char *text, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(text), _mm512_set1_epi8(byte));
}

static inline unsigned match_words(vector a, uint64_t word) {
    return _mm512_cmpeq_epi64_mask(a, _mm512_set1_epi64((long long)word));
}

static inline uint32_t match_tags(const uint8_t *line, unsigned tag) {
    return _mm512_cmpeq_epi16_mask(_mm512_loadu_si512(line), _mm512_set1_epi16((short)tag));
}

static inline void list_set_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    const vector places = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
#pragma GCC unroll 4
    for (uint32_t at = 0; at < 64; at += 16) {
        vector numbers = _mm512_add_epi32(places, _mm512_set1_epi32((int)(base + at)));
        _mm512_storeu_si512(out,
                            _mm512_mask_compress_epi32(numbers, (uint16_t)(bits >> at), numbers));
        out += bs_popcount((uint16_t)(bits >> at));
    }
}

static inline unsigned count_halfwords_below(const uint16_t *items, unsigned value) {
    return bs_popcount(
        ~_mm512_cmpge_epu16_mask(_mm512_loadu_si512(items), _mm512_set1_epi16((short)value)));
}

enum { ROW_WORDS = 8 };
typedef uint64_t row __attribute__((vector_size(ROW_WORDS * sizeof(uint64_t))));

static inline row multiply_low_halves(row a, row b) {
    return (row)_mm512_mul_epu32((vector)a, (vector)b);
}
static inline row swap_halves(row a) {
    return (row)_mm512_ror_epi64((vector)a, 32);
}
static inline row rotate_right(row a, row bits) {
    return (row)_mm512_rorv_epi64((vector)a, (vector)bits);
}
static inline row even_words(row a, row b) {
    const row places = {0, 2, 4, 6, 8, 10, 12, 14};
    return (row)_mm512_permutex2var_epi64((vector)a, (vector)places, (vector)b);
}
static inline row odd_words(row a, row b) {
    const row places = {1, 3, 5, 7, 9, 11, 13, 15};
    return (row)_mm512_permutex2var_epi64((vector)a, (vector)places, (vector)b);
}

#include "kernels/loops.h"

const struct bs_kernel bs_avx512_kernel = BS_KERNEL("avx512");
