/* The cache lines of a sieve, which is an exact set of fingerprints. They are never saved.
 *
 * A fingerprint has a word of 64 bits and a head of 25. Its value picks a cache line, its home. If
 * that is full, it goes on by a step of its own until it finds room. Nothing moves or leaves, so a
 * search can end at the first line that is not full.
 *
 * A slot has the word and a label of one byte. The home already tells most of the head. So a label
 * has only the head's low bits, and above those the number of steps from the home. The more lines
 * there are, the fewer bits the head needs, and the more steps a fingerprint may take. */
#ifndef BS_SIEVE_LINE_H
#define BS_SIEVE_LINE_H

#include "base/memory.h"

enum {
    BS_FINGERPRINT_BITS = 89,
    BS_HEAD_BITS = BS_FINGERPRINT_BITS - 64,
    BS_SIEVE_SLOTS = 7,
    BS_LABEL_BITS = 8,
    /* Short steps stay near the home, so that growth can free the old lines as it goes. */
    BS_LONGEST_STEP = 32,
};

enum {
    BS_SUMS = 3,
    BS_BLOCK_BYTES = 1024,
    BS_LEVELS = 6, /* enough for a key of 32 GiB */
    BS_PRINTS_AT_ONCE = 64,
};

/* The random constants of the hash, which sieve_hash.h explains. */
struct bs_secret {
    _Alignas(BS_CACHE_LINE_BYTES) char offsets[BS_LEVELS][BS_SUMS][BS_BLOCK_BYTES];
    struct bs_third {
        uint64_t pairs[BS_SUMS + 1][2], addend;
    } thirds[3];
    uint64_t word_mask, head_mask; /* all ones, except in tests that want collisions */
};

/* A key's fingerprint, and where its answer goes. */
struct bs_print {
    uint64_t word;           /* never 0 */
    uint64_t head_and_index; /* in the top bits, and in the low half */
};

/* A free slot has zeros, or a copy of a used one. */
struct bs_sieve_line {
    uint64_t words[BS_SIEVE_SLOTS];
    uint8_t labels[BS_SIEVE_SLOTS], used;
};

/* The lines of one part of a sieve. A head's top bits pick the part, and are left out here. */
struct bs_sieve_lines {
    struct bs_sieve_line *each;
    uint64_t homes;     /* the lines after these are for steps past the last */
    unsigned head_bits; /* that remain */
    unsigned kept_bits; /* of a head, in a label */
};

BS_INLINE struct bs_print bs_print_of(uint64_t word, uint64_t head, uint64_t index) {
    return (struct bs_print){word, head << (64 - BS_HEAD_BITS) | index};
}

BS_INLINE uint32_t bs_head_of(struct bs_print print) {
    return (uint32_t)(print.head_and_index >> (64 - BS_HEAD_BITS));
}

BS_INLINE uint32_t bs_index_of(struct bs_print print) {
    return (uint32_t)print.head_and_index;
}

BS_INLINE uint64_t bs_home_of(const struct bs_sieve_lines *lines, struct bs_print print) {
    uint64_t leading =
        (uint64_t)bs_head_of(print) << (64 - lines->head_bits) | print.word >> BS_HEAD_BITS;
    return bs_multiply(leading, lines->homes).high;
}

/* In cache lines. */
BS_INLINE uint64_t bs_step_of(uint64_t word) {
    return word % BS_LONGEST_STEP + 1;
}

BS_INLINE uint8_t bs_label_of(const struct bs_sieve_lines *lines, uint32_t head, unsigned steps) {
    return (uint8_t)((head & ((1U << lines->kept_bits) - 1)) | steps << lines->kept_bits);
}

#endif
