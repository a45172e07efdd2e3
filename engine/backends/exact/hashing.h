/* Hashes only say where to look for a key. The answers never depend on them. */
#ifndef BACKENDS_EXACT_HASHING_H
#define BACKENDS_EXACT_HASHING_H

#include "bitsift_text.h"

struct hashing {
    uint64_t seed;
    uint64_t mask; /* all ones, except in tests that want collisions */
};

/* Only the low word of each hash is used. Any thread may call this. */
static inline void hash_keys_exactly(const struct hashing *hashing, const bitsift_key *keys,
                                     size_t count, bitsift_hash *hashes) {
    bitsift_hash_bytes(hashing->seed, keys, count, hashes);
    for (size_t i = 0; hashing->mask != UINT64_MAX && i < count; i++)
        hashes[i].low &= hashing->mask;
}

__extension__ typedef unsigned __int128 double_word;

/* Each use of a hash is independent of the others. Each depth of partitions is a use of its own. */
enum { TABLE_USE, FIRST_PARTITION_USE };

static inline uint64_t mix_hash(bitsift_hash hash, uint64_t use) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t word = hash.low ^ (use + 1) * golden;
    double_word product = (double_word)word * (word ^ 0xd6e8feb86659fd93);
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) * golden;
}

/* A cheaper choice of one of so many parts, as an uneven one costs little. */
static inline size_t part_of(bitsift_hash hash, size_t count) {
    return (hash.low * 0xbf58476d1ce4e5b9 >> 32) * count >> 32;
}

/* One of so many, by the top bits. */
static inline uint64_t scale_hash(uint64_t mixed, uint64_t count) {
    return (uint64_t)((double_word)mixed * count >> 64);
}

#endif
