/* Some operations of loops.h in terms of the others, for the kernels that have no better way. */
#ifndef BS_DERIVED_H
#define BS_DERIVED_H

static inline vector vector_load_unaligned(const void *bytes) {
    return vector_of_pieces(bytes, (const char *)bytes + BS_HASH_PIECE_BYTES);
}

static inline vector vector_of_piece(const void *piece) {
    return vector_of_pieces(piece, piece);
}

static inline uint8_t vector_any(vector a) {
    return !vector_is_zero(a);
}

BS_INLINE void add_up_all_halves(const vector *eight, uint64_t *lows, uint64_t *highs) {
    for (size_t i = 0; i < BS_LANES; i++) {
        bitsift_hash sums = add_up_halves(eight[i]);
        lows[i] = sums.low;
        highs[i] = sums.high;
    }
}

/* It writes more than there are, so that the loop's end is easy to foresee. */
BS_INLINE void list_set_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    do {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            /* Volatile, or the compiler would gather them in a vector, which is slower. */
            *(volatile uint32_t *)out++ = base + bs_lowest_bit(bits | UINT64_C(1) << 63);
            bits &= bits - 1;
        }
    } while (bits);
}

#endif
