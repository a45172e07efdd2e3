/* A key's 128-bit hash in a blocked filter, a table or a window. Saved filters depend on every
 * constant here. */
#ifndef BS_HASH_H
#define BS_HASH_H

#include "base/arithmetic.h"
#include "bitsift.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "bitsift needs xxHash 0.8.0 or later: earlier versions compute another XXH3"
#endif

enum { BS_HASH_PIECE_BYTES = 32, BS_HASH_PIECE_WORDS = 8 };

/* Keys the size of a URL are hashed as in UMAC's NH: add an offset to each 32-bit word, multiply
 * neighbours, and sum the products; then again with the next piece's offsets. With vectors that
 * takes 4 ns where XXH3-128 takes 11 to 15. The price is that two keys which differ only in the top
 * bits of their words can have one hash, with a chance of up to 2^-64. The worst ordinary keys are
 * vectors of floats that are 1 or -1. A whole dedup of URLs is 1.1 to 1.4 times as slow with XXH3.
 *
 * Offset i is the first 4 bytes of SHA-256("bitsift i"), little-endian. */
static const uint32_t bs_hash_offsets[7 * BS_HASH_PIECE_WORDS] = {
    0xbe09603a, 0xd3a5949e, 0x66192a0c, 0xe0413698, 0x3e47400f, 0x7fd95978, 0x9a8db0b2, 0x656f7776,
    0xcfa92a05, 0x30187036, 0x0bb1851d, 0xf724bbc9, 0x50e01d38, 0x7f0e7b8f, 0x699020db, 0x55bce969,
    0xfd06b4a1, 0x656094a9, 0x3af8690e, 0x6277d23c, 0x0751a9fb, 0x2816b109, 0x1cc52f4e, 0x57fd0505,
    0x26976213, 0x7495b0fa, 0x4e4898ee, 0xa2beccd4, 0xe15cc2fb, 0x82ea4735, 0x1a0093a0, 0xf9cf378a,
    0x9cca72b7, 0x5e291d5c, 0xe3dd1d3a, 0x525fd136, 0x6ac3eeda, 0x9ebb34dc, 0xb81db12b, 0x129d5418,
    0x6e4104ac, 0xa6cbba34, 0xbff53d39, 0xbf172079, 0xe1cb1ab3, 0xedeeb6c3, 0xa120081e, 0x260c0205,
    0x116f24ce, 0xfe6b2a00, 0x90cd70c0, 0x50daa89d, 0x7b4ec15f, 0xb92dd90c, 0xfe91a40d, 0x93b183ee};

/* Pieces that would pass the key's end slide back over it, so no branch depends on the length. */
BS_INLINE const char *bs_hash_piece(const char *key, size_t size, size_t piece, size_t pieces) {
    size_t last = size - BS_HASH_PIECE_BYTES;
    return key + (piece == pieces - 1 ? last : bs_min(piece * BS_HASH_PIECE_BYTES, last));
}

__attribute__((noinline, unused)) static bitsift_hash bs_hash_xxh3(const void *data, size_t size,
                                                                   uint64_t seed) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
    return (bitsift_hash){hash.low64, hash.high64};
}

BS_INLINE bool bs_has_three_pieces(size_t size, uint64_t seed) {
    return seed == 0 && size >= 32 && size <= 96;
}

BS_INLINE bitsift_hash bs_hash_of_sums(bitsift_hash sums, size_t size) {
    return (bitsift_hash){sums.low + (sums.high + size) * UINT64_C(0xbf58476d1ce4e5b9), sums.high};
}

/* `sum_products` gives the two sums. A seed is a defence against crafted keys, which the fixed
 * offsets would not be, so a seeded filter always uses XXH3. */
BS_INLINE bitsift_hash bs_hash_bytes(const void *data, size_t size, uint64_t seed,
                                     bitsift_hash (*sum_products)(const char *key, size_t size,
                                                                  size_t pieces)) {
    bitsift_hash sums;
    if (bs_has_three_pieces(size, seed))
        sums = sum_products(data, size, 3);
    else if (seed == 0 && size > 96 && size <= 192)
        sums = sum_products(data, size, 6);
    else
        return bs_hash_xxh3(data, size, seed);
    return bs_hash_of_sums(sums, size);
}

/* One-to-one, so integers never collide. One multiplication does because a stage mixes too. */
BS_INLINE bitsift_hash bs_hash_int(int64_t key, uint64_t seed) {
    return (bitsift_hash){(uint64_t)key * UINT64_C(0xbf58476d1ce4e5b9) + seed,
                          UINT64_C(0x9e3779b97f4a7c15)};
}

#endif
