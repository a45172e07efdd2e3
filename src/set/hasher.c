#include "set/hasher.h"

#include "base/status.h"
#include "bloom/murmur3.h"

void bs_hasher_init(struct bs_hasher *hasher, const bitsift_set *set) {
    hasher->options = &set->options;
    hasher->kernel = set->kernel;
    bs_scratch_init(&hasher->normal, &set->allocator);
    bs_scratch_init(&hasher->units, &set->allocator);
}

void bs_hasher_release(struct bs_hasher *hasher) {
    bs_scratch_release(&hasher->normal);
    bs_scratch_release(&hasher->units);
}

bitsift_status bs_hash_text(struct bs_hasher *hasher, bitsift_key normal, bitsift_hash *hash) {
    const bitsift_options *options = hasher->options;
    if (options->funnel == BITSIFT_FUNNEL_CHARS)
        BS_TRY(bs_to_utf16(normal, &hasher->units, &normal));
    *hash = options->structure == BITSIFT_CLASSIC
                ? bs_murmur3(normal.data, normal.size)
                : hasher->kernel->hash_bytes(normal.data, normal.size, options->seed);
    return BITSIFT_OK;
}

BS_INLINE bitsift_status hash_integer(struct bs_hasher *hasher, bitsift_structure structure,
                                      struct bs_integer integer, bitsift_hash *hash) {
    const bitsift_options *options = hasher->options;
    int64_t value = integer.value;
    if (structure == BITSIFT_BITMAP) {
        *hash = (bitsift_hash){(uint64_t)value, 0};
        return hash->low > BITSIFT_BITMAP_MAX ? BITSIFT_ERROR_RANGE : BITSIFT_OK;
    }
    if (structure == BITSIFT_CLASSIC) {
        bool is_narrow = options->funnel == BITSIFT_FUNNEL_INT;
        *hash = is_narrow ? bs_murmur3(&value, sizeof(int32_t)) : bs_murmur3(&value, sizeof value);
        return integer.is_past_int64 || (is_narrow && (value < INT32_MIN || value > INT32_MAX))
                   ? BITSIFT_ERROR_RANGE
                   : BITSIFT_OK;
    }
    /* As text, lest 2^64 - 1 and -1 be one key. */
    if (integer.is_past_int64)
        return bs_hash_text(hasher, bs_format_integer(integer, hasher->digits), hash);
    *hash = bs_hash_int(value, options->seed);
    return BITSIFT_OK;
}

BS_INLINE bitsift_status read_integer(struct bs_keys keys, size_t i, struct bs_integer *integer) {
    if (keys.source == BS_FROM_INTS) {
        *integer = (struct bs_integer){((const int64_t *)keys.items)[i], false};
        return BITSIFT_OK;
    }
    bitsift_key line = ((const bitsift_key *)keys.items)[i];
    uint64_t value;
    if (__builtin_expect(bs_parse_plain_digits(line, &value), 1)) {
        *integer = (struct bs_integer){(int64_t)value, false};
        return BITSIFT_OK;
    }
    struct bs_integer parsed; /* so that the caller's can stay in registers */
    BS_TRY(bs_parse_integer(line, &parsed));
    *integer = parsed;
    return BITSIFT_OK;
}

bitsift_status bs_hash_item(struct bs_hasher *hasher, struct bs_keys keys, size_t i,
                            bitsift_hash *hash, bitsift_key *normal) {
    bitsift_key_kind kind = hasher->options->keys;
    struct bs_integer integer = {0};
    if (kind == BITSIFT_KEYS_INT || keys.source == BS_FROM_INTS)
        BS_TRY(read_integer(keys, i, &integer));
    if (kind == BITSIFT_KEYS_INT) {
        if (normal)
            *normal = bs_format_integer(integer, hasher->digits);
        return hash_integer(hasher, hasher->options->structure, integer, hash);
    }
    bitsift_key key = keys.source == BS_FROM_INTS ? bs_format_integer(integer, hasher->digits)
                                                  : ((const bitsift_key *)keys.items)[i];
    if (kind != BITSIFT_KEYS_URL || !hasher->kernel->count_plain_urls(&key, 1))
        BS_TRY(bs_normalise(kind, key, &hasher->normal, &key));
    if (normal)
        *normal = key;
    return bs_hash_text(hasher, key, hash);
}

/* The same as bs_hash_item on each, with the choice of structure taken out of the loop. */
BS_INLINE bitsift_status hash_integers(struct bs_hasher *hasher, bitsift_structure structure,
                                       struct bs_keys keys, bitsift_hash *hashes, size_t *done) {
    bitsift_status status = BITSIFT_OK;
    size_t i = 0;
    for (struct bs_integer integer; i < keys.count; i++)
        if ((status = read_integer(keys, i, &integer)) < 0 ||
            (status = hash_integer(hasher, structure, integer, &hashes[i])) < 0)
            break;
    *done = i;
    return status;
}

/* Hashes the leading URLs that are their own normal form, and says how many. */
static size_t hash_plain_urls(const struct bs_hasher *hasher, struct bs_keys keys,
                              bitsift_hash *hashes) {
    keys.count = hasher->kernel->count_plain_urls(keys.items, keys.count);
    hasher->kernel->hash_keys(keys, hasher->options->seed, hashes);
    return keys.count;
}

static bitsift_status hash_items(struct bs_hasher *hasher, struct bs_keys keys,
                                 bitsift_hash *hashes, size_t *done) {
    if (hasher->options->structure == BITSIFT_BITMAP)
        return hash_integers(hasher, BITSIFT_BITMAP, keys, hashes, done);
    if (hasher->options->keys == BITSIFT_KEYS_INT)
        return hash_integers(hasher, hasher->options->structure, keys, hashes, done);
    bool may_be_plain = hasher->options->keys == BITSIFT_KEYS_URL &&
                        hasher->options->structure == BITSIFT_BLOCKED &&
                        keys.source == BS_FROM_BYTES;
    for (*done = 0; *done < keys.count; ++*done) {
        if (may_be_plain)
            *done += hash_plain_urls(hasher, bs_keys_slice(keys, *done, keys.count - *done),
                                     hashes + *done);
        if (*done == keys.count)
            break;
        BS_TRY(bs_hash_item(hasher, keys, *done, &hashes[*done], NULL));
    }
    return BITSIFT_OK;
}

bitsift_status bs_hash_keys(const bitsift_set *set, struct bs_keys keys, bitsift_hash *hashes,
                            size_t *done) {
    if (bs_needs_no_hasher(&set->options, keys.source)) {
        set->kernel->hash_keys(keys, set->options.seed, hashes);
        *done = keys.count;
        return BITSIFT_OK;
    }
    struct bs_hasher hasher;
    bs_hasher_init(&hasher, set);
    bitsift_status status = hash_items(&hasher, keys, hashes, done);
    bs_hasher_release(&hasher);
    return status;
}

bitsift_status bitsift_hash_batch(const bitsift_set *set, const bitsift_key *keys, size_t count,
                                  bitsift_hash *hashes, size_t *done) {
    struct bs_keys batch = {BS_FROM_BYTES, keys, count};
    size_t unwanted;
    done = done ? done : &unwanted;
    /* Only a refresh changes how keys are hashed, and only a reader has those. */
    if (!set->is_read_only)
        return bs_hash_keys(set, batch, hashes, done);
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    *done = 0;
    return bs_end(&access, status < 0 ? status : bs_hash_keys(set, batch, hashes, done));
}
