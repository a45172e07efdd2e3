/* MurmurHash3 x64 128 with seed 0, Guava's hash. Inline, as a known size makes it twice as fast. */
#ifndef BS_MURMUR3_H
#define BS_MURMUR3_H

#include "base/arithmetic.h"
#include "bitsift.h"

#include <string.h>

static const uint64_t factor_a = 0x87c37b91114253d5, factor_b = 0x4cf5ad432745937f;

static inline uint64_t rotate_left(uint64_t value, unsigned distance) {
    return value << distance | value >> (64 - distance);
}

static inline uint64_t scramble_first(uint64_t word) {
    return rotate_left(word * factor_a, 31) * factor_b;
}

static inline uint64_t scramble_second(uint64_t word) {
    return rotate_left(word * factor_b, 33) * factor_a;
}

static inline uint64_t avalanche(uint64_t value) {
    value = (value ^ value >> 33) * 0xff51afd7ed558ccd;
    value = (value ^ value >> 33) * 0xc4ceb9fe1a85ec53;
    return value ^ value >> 33;
}

static inline bitsift_hash cross_add(uint64_t low, uint64_t high) {
    return (bitsift_hash){low + high, low + 2 * high};
}

BS_INLINE bitsift_hash bs_murmur3(const void *data, size_t size) {
    const uint8_t *bytes = data;
    uint64_t low = 0, high = 0, block[2];
    size_t at = 0;
    for (; size - at >= sizeof block; at += sizeof block) {
        memcpy(block, bytes + at, sizeof block);
        low = (rotate_left(low ^ scramble_first(block[0]), 27) + high) * 5 + 0x52dce729;
        high = (rotate_left(high ^ scramble_second(block[1]), 31) + low) * 5 + 0x38495ab5;
    }
    block[0] = block[1] = 0;
    if (at < size)
        memcpy(block, bytes + at, size - at);
    bitsift_hash hash =
        cross_add(low ^ scramble_first(block[0]) ^ size, high ^ scramble_second(block[1]) ^ size);
    return cross_add(avalanche(hash.low), avalanche(hash.high));
}

#endif
