/* From a caller's key to its hash, by a set's key kind, structure and funnel. A bitmap's "hash" is
 * the integer itself. */
#ifndef BS_HASHER_H
#define BS_HASHER_H

#include "keys/integer.h"
#include "keys/keys.h"
#include "set/set.h"

struct bs_hasher {
    const bitsift_options *options;
    const struct bs_kernel *kernel;
    struct bs_scratch normal, units;
    char digits[BS_INTEGER_CHARS];
};

void bs_hasher_init(struct bs_hasher *hasher, const bitsift_set *set);
void bs_hasher_release(struct bs_hasher *hasher);

/* Hashes item `i`, which is bytes or an integer. Unless `normal` is NULL it gets the key's normal
 * form, which lasts until the next call. */
bitsift_status bs_hash_item(struct bs_hasher *hasher, struct bs_keys keys, size_t i,
                            bitsift_hash *hash, bitsift_key *normal);
/* For a normal form, or part of one, of any kind but integers. */
bitsift_status bs_hash_text(struct bs_hasher *hasher, bitsift_key normal, bitsift_hash *hash);

/* The same for a filter's stages of the other seed. */
static inline bitsift_hash bs_hash_with_other_seed(const struct bs_hasher *hasher,
                                                   bitsift_key normal) {
    return hasher->kernel->hash_bytes(normal.data, normal.size,
                                      bs_other_seed(hasher->options->seed));
}

/* Whether the filter can take these keys as they are. */
static inline bool bs_needs_no_hasher(const bitsift_options *options, enum bs_source source) {
    return source == BS_FROM_HASHES ||
           (options->structure == BITSIFT_BLOCKED &&
            options->keys == (source == BS_FROM_INTS ? BITSIFT_KEYS_INT : BITSIFT_KEYS_TEXT));
}

static inline const uint64_t *bs_bitmap_values(struct bs_block *block, uint64_t *values) {
    const bitsift_hash *hashes = bs_block_hashes(block);
    for (size_t i = 0; i < block->keys.count; i++)
        values[i] = hashes[i].low;
    return values;
}

/* Hashes bytes or integers, up to the first that fails. */
bitsift_status bs_hash_keys(const bitsift_set *set, struct bs_keys keys, bitsift_hash *hashes,
                            size_t *done);

#endif
