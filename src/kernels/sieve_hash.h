/* Part of loops.h: a sieve's hash, whose constants are all drawn at random. Two different keys get
 * one fingerprint with a chance of at most 2^-89 + 6 * 2^-96, by these two steps:
 *
 * 1. A key is cut down to three sums of 64 bits. One of up to 24 bytes fits them as it is. For a
 *    longer one, each sum is NH with offsets of its own, and keys the size of a URL go two to a
 *    vector. Two different blocks of one size have the same NH with a chance of at most 2^-32
 *    (Black, Halevi, Krawczyk, Krovetz and Rogaway, "UMAC: Fast and Secure Message
 *    Authentication"), so all three agree with 2^-96. A key of over 1 KiB is a tree, in which the
 *    sums of 32 blocks make a block of the next level. Two keys can agree at the top only if
 *    different blocks gave equal sums at some level, and six levels cover 32 GiB.
 * 2. The sums and the key's size go through pair-multiply-shift, once for each of the fingerprint's
 *    32, 32 and 25 bits. Its values for two different inputs are uniform and independent (Thorup,
 *    "High Speed Hashing for Integers and Strings"), so they agree with a chance of 2^-89. That is
 *    a loop of its own, which the compiler runs on several keys at once.
 *
 * The sieve stirs a fingerprint one to one and keeps all of it, partly as its place. It takes a
 * word of 0 for one of 1, which adds 2^-152. tests/unit/test_sieve.c checks the bound on shortened
 * fingerprints.
 *
 * A work folder keeps fingerprints, so it depends on every step here. */
#ifndef BS_SIEVE_HASH_H
#define BS_SIEVE_HASH_H

#include "kernels/kernels.h"

#include <string.h>

struct sums {
    uint64_t each[BS_SUMS];
};

/* For each of some keys, its sums and then its size. */
struct inputs {
    uint64_t each[BS_SUMS + 1][BS_PRINTS_AT_ONCE];
};

/* From the start, the middle and the end. */
BS_INLINE struct sums three_words(const char *key, size_t size, size_t word_size) {
    uint64_t first = 0, middle = 0, last = 0;
    memcpy(&first, key, word_size);
    memcpy(&middle, key + (size - word_size + 1) / 2, word_size);
    memcpy(&last, key + size - word_size, word_size);
    return (struct sums){{first, middle, last}};
}

/* For a key that fits the sums as it is. Its words overlap where it is shorter than they are. */
BS_INLINE struct sums spell_out(const char *key, size_t size) {
    if (size > 12)
        return three_words(key, size, 8);
    if (size >= 4)
        return three_words(key, size, 4);
    return size ? three_words(key, size, 1) : (struct sums){{0}};
}

/* Takes the block in `rounds` of two pieces each. Those that would pass its end slide back. */
BS_INLINE struct sums sum_block(const struct bs_secret *secret, size_t level, const char *block,
                                size_t size, size_t rounds) {
    vector lanes[BS_SUMS] = {vector_zero(), vector_zero(), vector_zero()};
    for (size_t at = 0; at < rounds * sizeof(vector); at += sizeof(vector)) {
        vector words = vector_load_unaligned(block + bs_min(at, size - sizeof(vector)));
        for (size_t i = 0; i < BS_SUMS; i++) {
            vector offsets = vector_load((const void *)&secret->offsets[level][i][at]);
            lanes[i] = vector_add(lanes[i], vector_products(words, offsets));
        }
    }
    struct sums sums;
    for (size_t i = 0; i < BS_SUMS; i++) {
        bitsift_hash halves = add_up_halves(lanes[i]);
        sums.each[i] = halves.low + halves.high;
    }
    return sums;
}

/* A text that is longer than a block is cut into stretches, whose sums make up a block for the next
 * level's offsets. A short last stretch slides back over the one before. */
__attribute__((noinline)) static struct sums sum_long_text(const struct bs_secret *secret,
                                                           const char *text, size_t size) {
    enum { STRETCHES = 32 };
    if (size <= BS_BLOCK_BYTES)
        return sum_block(secret, 0, text, size, bs_divide_up(size, sizeof(vector)));
    size_t level = 1, stretch = BS_BLOCK_BYTES, count = 0;
    for (; size > stretch * STRETCHES; level++)
        stretch *= STRETCHES;
    struct sums sums[STRETCHES];
    for (size_t at = 0; at < size; at += stretch) {
        size_t start = bs_min(at, size - sizeof(vector));
        sums[count++] = sum_long_text(secret, text + start, bs_min(stretch, size - start));
    }
    while (count * sizeof *sums < sizeof(vector))
        sums[count++] = (struct sums){{0}};
    size = count * sizeof *sums;
    return sum_block(secret, level, (const char *)sums, size, bs_divide_up(size, sizeof(vector)));
}

BS_INLINE bool are_pair(const bitsift_key keys[2]) {
    return bs_has_three_pieces(keys[0].size, 0) && bs_has_three_pieces(keys[1].size, 0);
}

/* Each key has one half of the lanes. */
BS_INLINE void multiply_two(const struct bs_secret *secret, bitsift_key one, bitsift_key other,
                            vector lanes[BS_SUMS]) {
    for (size_t piece = 0; piece < 3; piece++) {
        vector words = vector_of_pieces(bs_hash_piece(one.data, one.size, piece, 3),
                                        bs_hash_piece(other.data, other.size, piece, 3));
        for (size_t i = 0; i < BS_SUMS; i++) {
            const char *offsets = &secret->offsets[0][i][piece * BS_HASH_PIECE_BYTES];
            vector products = vector_products(words, vector_of_piece(offsets));
            lanes[i] = piece ? vector_add(lanes[i], products) : products;
        }
    }
}

BS_INLINE struct sums sum_key(const struct bs_secret *secret, bitsift_key key) {
    if (key.size <= sizeof(struct sums))
        return spell_out(key.data, key.size);
    if (key.size > 3 * sizeof(vector))
        return sum_long_text(secret, key.data, key.size);
    if (key.size > 3 * BS_HASH_PIECE_BYTES)
        return sum_block(secret, 0, key.data, key.size, 3);
    char piece[BS_HASH_PIECE_BYTES];
    if (key.size < BS_HASH_PIECE_BYTES) {
        memcpy(piece, key.data, BS_HASH_PIECE_BYTES / 2);
        memcpy(piece + BS_HASH_PIECE_BYTES / 2,
               (const char *)key.data + key.size - BS_HASH_PIECE_BYTES / 2,
               BS_HASH_PIECE_BYTES / 2);
        key = (bitsift_key){piece, BS_HASH_PIECE_BYTES};
    }
    vector lanes[BS_SUMS];
    multiply_two(secret, key, key, lanes);
    return (struct sums){
        {add_up_halves(lanes[0]).low, add_up_halves(lanes[1]).low, add_up_halves(lanes[2]).low}};
}

/* Goes on for as long as both keys of a pair have three pieces, and says how far it came. The lanes
 * are added up afterwards, which takes fewer steps for many keys at once. */
__attribute__((noinline)) static size_t sum_pairs(const struct bs_secret *restrict secret,
                                                  const bitsift_key *restrict keys, size_t first,
                                                  size_t count, struct inputs *restrict inputs) {
    _Alignas(BS_CACHE_LINE_BYTES) uint64_t terms[BS_SUMS][BS_PRINTS_AT_ONCE][BS_LANES / 2];
    size_t end = first;
    for (; end + 1 < count && are_pair(keys + end); end += 2) {
        vector lanes[BS_SUMS];
        multiply_two(secret, keys[end], keys[end + 1], lanes);
        for (size_t i = 0; i < BS_SUMS; i++)
            vector_store((uint64_t *)(terms[i] + (end - first)), lanes[i]);
    }
    for (size_t i = 0; i < BS_SUMS; i++)
        for (size_t at = 0; at < end - first; at++)
            inputs->each[i][first + at] =
                terms[i][at][0] + terms[i][at][1] + terms[i][at][2] + terms[i][at][3];
    return end;
}

BS_INLINE void find_inputs(const struct bs_secret *secret, const bitsift_key *keys, size_t count,
                           struct inputs *inputs) {
    for (size_t at = 0; at < count; at++) {
        if (at + 1 < count && are_pair(keys + at))
            at = sum_pairs(secret, keys, at, count, inputs);
        if (at == count)
            break;
        struct sums sums = sum_key(secret, keys[at]);
        for (size_t i = 0; i < BS_SUMS; i++)
            inputs->each[i][at] = sums.each[i];
    }
    for (size_t at = 0; at < count; at++)
        inputs->each[BS_SUMS][at] = keys[at].size;
}

/* Only the top 32 bits of the result count. */
BS_INLINE uint64_t third_of_print(const struct bs_third *third, const struct inputs *inputs,
                                  size_t key) {
    uint64_t total = third->addend;
    for (size_t i = 0; i < BS_SUMS + 1; i++)
        total += ((inputs->each[i][key] & UINT32_MAX) + third->pairs[i][0]) *
                 ((inputs->each[i][key] >> 32) + third->pairs[i][1]);
    return total;
}

__attribute__((flatten)) static void print_keys(const struct bs_secret *restrict secret,
                                                const bitsift_key *restrict keys, size_t count,
                                                uint32_t first_index,
                                                struct bs_print *restrict prints) {
    struct inputs inputs;
    find_inputs(secret, keys, count, &inputs);
    for (size_t at = 0; at < count; at++) {
        uint64_t word = third_of_print(&secret->thirds[0], &inputs, at) >> 32 |
                        third_of_print(&secret->thirds[1], &inputs, at) >> 32 << 32;
        uint64_t head = third_of_print(&secret->thirds[2], &inputs, at) >> (64 - BS_HEAD_BITS);
        /* Keys in a regular pattern would crowd some lines. This stirs them, one to one. */
        word &= secret->word_mask;
        word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        head = (head & secret->head_mask) ^ word >> (64 - BS_HEAD_BITS);
        prints[at] = bs_print_of(word ? word : 1, head, first_index + at);
    }
}

#endif
