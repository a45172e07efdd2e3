/* MurmurHash64A, and the pair of them that RedisBloom makes of a key. */
#ifndef BS_MURMUR2_H
#define BS_MURMUR2_H

#include "bitsift.h"

#include <string.h>

static const uint64_t murmur2_factor = 0xc6a4a7935bd1e995;

static inline uint64_t murmur2_fold(uint64_t value) {
    return value ^ value >> 47;
}

static inline uint64_t murmur2(bitsift_key key, uint64_t seed) {
    const uint8_t *bytes = key.data;
    uint64_t state = seed ^ key.size * murmur2_factor;
    size_t at = 0;
    for (; key.size - at >= sizeof(uint64_t); at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        state = (state ^ murmur2_fold(word * murmur2_factor) * murmur2_factor) * murmur2_factor;
    }
    if (at < key.size) {
        uint64_t tail = 0;
        for (size_t i = key.size; i > at; i--)
            tail = tail << 8 | bytes[i - 1];
        state = (state ^ tail) * murmur2_factor;
    }
    return murmur2_fold(murmur2_fold(state) * murmur2_factor);
}

static inline bitsift_hash bs_redisbloom_hash(bitsift_key key) {
    uint64_t first = murmur2(key, murmur2_factor);
    return (bitsift_hash){first, murmur2(key, first)};
}

#endif
