#include "structures/hasher.h"

#include "keys/forms.h"

void bs_hasher_init(struct bs_hasher *hasher, const struct bs_structure *structure,
                    const bitsift_options *options, const struct bs_kernel *kernel) {
    hasher->structure = structure;
    hasher->options = options;
    hasher->kernel = kernel;
    bs_normaliser_init(&hasher->normaliser, options->keys, options->flags, options->allocator);
    bs_scratch_init(&hasher->encoded, options->allocator);
}

void bs_hasher_release(struct bs_hasher *hasher) {
    bs_normaliser_release(&hasher->normaliser);
    bs_scratch_release(&hasher->encoded);
}

/* An integer is the same key as its decimal text. */
static bitsift_status write_digits(struct bs_hasher *hasher, struct bs_keys keys, size_t i,
                                   bitsift_key *digits) {
    struct bs_integer integer;
    BS_TRY(bs_read_integer(keys, i, &integer));
    *digits = bs_format_integer(integer, hasher->digits);
    return BITSIFT_OK;
}

static bool may_have_plain_urls(const bitsift_options *options) {
    return options->keys == BITSIFT_KEYS_URL && !(options->flags & BITSIFT_IGNORE_CASE);
}

bitsift_status bs_hash_item(struct bs_hasher *hasher, struct bs_keys keys, size_t i,
                            bitsift_hash *hash, bitsift_key *normal) {
    bitsift_key_kind kind = hasher->options->keys;
    if (bs_compares_texts(hasher->options))
        return BITSIFT_ERROR_UNSUPPORTED;
    if (kind == BITSIFT_KEYS_INT) {
        size_t done;
        BS_TRY(hasher->structure->hash_integers(hasher, bs_keys_slice(keys, i, 1), hash, &done));
        return normal ? write_digits(hasher, keys, i, normal) : BITSIFT_OK;
    }
    bitsift_key key;
    if (keys.type == BS_INT_ITEMS)
        BS_TRY(write_digits(hasher, keys, i, &key));
    else
        key = ((const bitsift_key *)keys.items)[i];
    bool is_normal = may_have_plain_urls(hasher->options) &&
                     hasher->kernel->cut_plain_urls(&key, 1, hasher->options->flags, &key);
    if (!is_normal)
        BS_TRY(bs_normalise(&hasher->normaliser, key, &key));
    if (normal)
        *normal = key;
    return bs_hash_text(hasher, key, hash);
}

struct hashing {
    const struct bs_hasher *hasher;
    bitsift_hash *hashes;
};

static void hash_forms(void *context, size_t first, const bitsift_key *forms, size_t count) {
    const struct hashing *hashing = context;
    hashing->hasher->kernel->hash_keys((struct bs_keys){BS_BYTE_ITEMS, forms, count},
                                       hashing->hasher->options->seed, hashing->hashes + first);
}

/* For plain text. The digits of many keys are written first, as the kernel is fastest with many. */
static void hash_digits(const struct bs_hasher *hasher, struct bs_keys keys, bitsift_hash *hashes) {
    enum { RUN = 64 };
    const int64_t *values = keys.items;
    for (size_t at = 0; at < keys.count; at += RUN) {
        char digits[RUN][BS_INTEGER_CHARS];
        bitsift_key texts[RUN];
        size_t count = bs_min(keys.count - at, RUN);
        for (size_t i = 0; i < count; i++)
            texts[i] = bs_format_integer((struct bs_integer){.value = values[at + i]}, digits[i]);
        hasher->kernel->hash_keys((struct bs_keys){BS_BYTE_ITEMS, texts, count},
                                  hasher->options->seed, hashes + at);
    }
}

bitsift_status bs_hash_keys(struct bs_hasher *hasher, struct bs_keys keys, bitsift_hash *hashes,
                            size_t *done) {
    const struct bs_structure *structure = hasher->structure;
    const bitsift_options *options = hasher->options;
    *done = 0;
    if (bs_compares_texts(options))
        return BITSIFT_ERROR_UNSUPPORTED; /* no one hash stands for a text */
    if (bs_needs_no_hasher(structure, options, keys.type)) {
        hasher->kernel->hash_keys(keys, options->seed, hashes);
        *done = keys.count;
        return BITSIFT_OK;
    }
    if (options->keys == BITSIFT_KEYS_INT)
        return structure->hash_integers(hasher, keys, hashes, done);
    if (bs_needs_no_hasher(structure, options, BS_BYTE_ITEMS)) {
        hash_digits(hasher, keys, hashes);
        *done = keys.count;
        return BITSIFT_OK;
    }
    if (structure->uses_kernel_hash && keys.type == BS_BYTE_ITEMS)
        return bs_visit_forms(&hasher->normaliser, hasher->kernel, keys.items, keys.count,
                              hash_forms, &(struct hashing){hasher, hashes}, done);
    for (*done = 0; *done < keys.count; ++*done)
        BS_TRY(bs_hash_item(hasher, keys, *done, &hashes[*done], NULL));
    return BITSIFT_OK;
}

bitsift_status bs_hash_text_by_kernel(struct bs_hasher *hasher, bitsift_key normal,
                                      bitsift_hash *hash) {
    *hash = hasher->kernel->hash_bytes(normal.data, normal.size, hasher->options->seed);
    return BITSIFT_OK;
}

BS_INLINE bitsift_status hash_integer(struct bs_hasher *hasher, struct bs_integer integer,
                                      bitsift_hash *hash) {
    /* These are hashed as text, or 2^64 - 1 and -1 would be one key. */
    if (integer.is_past_int64)
        return bs_hash_text_by_kernel(hasher, bs_format_integer(integer, hasher->digits), hash);
    *hash = bs_hash_int(integer.value, hasher->options->seed);
    return BITSIFT_OK;
}

bitsift_status bs_hash_integers_by_kernel(struct bs_hasher *hasher, struct bs_keys keys,
                                          bitsift_hash *hashes, size_t *done) {
    return bs_hash_each_integer(hasher, hash_integer, keys, hashes, done);
}
