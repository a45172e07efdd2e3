/* From a caller's key to its hash. The set's key kind gives the key's normal form, and the set's
 * structure hashes that. */
#ifndef BS_HASHER_H
#define BS_HASHER_H

#include "base/status.h"
#include "keys/integer.h"
#include "keys/keys.h"
#include "similar/comparison.h"
#include "structures/structure.h"

/* It lasts for one call of the library, and lies on that call's stack. */
struct bs_hasher {
    const struct bs_structure *structure;
    const bitsift_options *options;
    const struct bs_kernel *kernel;
    struct bs_normaliser normaliser;
    struct bs_scratch encoded; /* for a structure that hashes another encoding of a normal form */
    char digits[BS_INTEGER_CHARS];
};

void bs_hasher_init(struct bs_hasher *hasher, const struct bs_structure *structure,
                    const bitsift_options *options, const struct bs_kernel *kernel);
void bs_hasher_release(struct bs_hasher *hasher);

/* Hashes bytes or integers, up to the first that fails. */
bitsift_status bs_hash_keys(struct bs_hasher *hasher, struct bs_keys keys, bitsift_hash *hashes,
                            size_t *done);
/* Hashes item `i`, which is bytes or an integer. Unless `normal` is NULL it gets the key's normal
 * form, which lasts until the next call. */
bitsift_status bs_hash_item(struct bs_hasher *hasher, struct bs_keys keys, size_t i,
                            bitsift_hash *hash, bitsift_key *normal);

/* For a normal form, or part of one, of any key kind but integers. */
static inline bitsift_status bs_hash_text(struct bs_hasher *hasher, bitsift_key normal,
                                          bitsift_hash *hash) {
    return hasher->structure->hash_text(hasher, normal, hash);
}

/* The same for a bundle's `other_hashes`. */
static inline bitsift_hash bs_hash_with_other_seed(const struct bs_hasher *hasher,
                                                   bitsift_key normal) {
    return hasher->kernel->hash_bytes(normal.data, normal.size,
                                      bs_other_seed(hasher->options->seed));
}

/* Whether such items can go into a bundle as they are. */
static inline bool bs_needs_no_hasher(const struct bs_structure *structure,
                                      const bitsift_options *options, enum bs_item_type type) {
    if (type == BS_HASH_ITEMS)
        return true;
    bitsift_key_kind as_given = type == BS_INT_ITEMS ? BITSIFT_KEYS_INT : BITSIFT_KEYS_TEXT;
    return structure->uses_kernel_hash && options->keys == as_given &&
           !(options->flags & BITSIFT_IGNORE_CASE) && !bs_compares_texts(options);
}

/* The two ways of hashing of a structure that has `uses_kernel_hash`. */
bitsift_status bs_hash_text_by_kernel(struct bs_hasher *hasher, bitsift_key normal,
                                      bitsift_hash *hash);
bitsift_status bs_hash_integers_by_kernel(struct bs_hasher *hasher, struct bs_keys keys,
                                          bitsift_hash *hashes, size_t *done);

/* ---- For a structure's `hash_integers` ---- */

BS_INLINE bitsift_status bs_read_integer(struct bs_keys keys, size_t i,
                                         struct bs_integer *integer) {
    if (keys.type == BS_INT_ITEMS) {
        *integer = (struct bs_integer){.value = ((const int64_t *)keys.items)[i]};
        return BITSIFT_OK;
    }
    bitsift_key line = ((const bitsift_key *)keys.items)[i];
    uint64_t value;
    if (__builtin_expect(bs_parse_plain_digits(line, &value), 1)) {
        *integer = (struct bs_integer){.value = (int64_t)value};
        return BITSIFT_OK;
    }
    struct bs_integer parsed; /* a copy, so that the caller's can stay in registers */
    BS_TRY(bs_parse_integer(line, &parsed));
    *integer = parsed;
    return BITSIFT_OK;
}

typedef bitsift_status bs_integer_hash(struct bs_hasher *hasher, struct bs_integer integer,
                                       bitsift_hash *hash);

/* The loop is inline so that each structure gets a copy with its own `hash_integer` built in. */
BS_INLINE bitsift_status bs_hash_each_integer(struct bs_hasher *hasher,
                                              bs_integer_hash *hash_integer, struct bs_keys keys,
                                              bitsift_hash *hashes, size_t *done) {
    for (size_t i = 0; i < keys.count; i++) {
        struct bs_integer integer;
        bitsift_status status = bs_read_integer(keys, i, &integer);
        if (status == BITSIFT_OK)
            status = hash_integer(hasher, integer, &hashes[i]);
        if (status < 0) {
            *done = i;
            return status;
        }
    }
    *done = keys.count;
    return BITSIFT_OK;
}

#endif
