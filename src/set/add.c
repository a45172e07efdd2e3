/* Adding keys. */
#include "set/hasher.h"

#include "base/status.h"

static bitsift_status add_to_bitmap(bitsift_set *set, struct bs_block *block, uint8_t *is_new,
                                    size_t *done) {
    uint64_t values[BS_BLOCK_KEYS];
    return bitsift_bitmap_set_batch(set->bitmap, bs_bitmap_values(block, values), block->keys.count,
                                    is_new, done);
}

static bitsift_status add_to_filter(bitsift_set *set, struct bs_block *block, uint8_t *is_new,
                                    size_t *done) {
    bitsift_status status = bs_filter_add(&set->filter, block, is_new, done);
    /* An allowed key answered "no" until now, so it is new whatever the bits say. */
    for (size_t i = 0; i < *done && set->allowlist.count; i++)
        is_new[i] |= bs_allowlist_remove(&set->allowlist, bs_block_hashes(block)[i], NULL);
    return status;
}

/* The slow way, for the rare filter that has or needs stages of both seeds. */
static bitsift_status add_with_both_seeds(bitsift_set *set, struct bs_keys keys, uint8_t *is_new,
                                          size_t *done) {
    bitsift_hash hashes[BS_BLOCK_KEYS], other_hashes[BS_BLOCK_KEYS];
    struct bs_hasher hasher;
    bs_hasher_init(&hasher, set);
    bitsift_status status = BITSIFT_OK;
    for (size_t i = 0; i < keys.count && status == BITSIFT_OK; i++) {
        bitsift_key normal;
        status = bs_hash_item(&hasher, keys, i, &hashes[i], &normal);
        if (status == BITSIFT_OK)
            other_hashes[i] = bs_hash_with_other_seed(&hasher, normal);
    }
    bs_hasher_release(&hasher);
    BS_TRY(status);
    struct bs_block block = {.kernel = set->kernel,
                             .keys = {BS_FROM_HASHES, hashes, keys.count},
                             .other_hashes = other_hashes};
    return add_to_filter(set, &block, is_new, done);
}

static bitsift_status add_block(bitsift_set *set, struct bs_keys keys, uint8_t *is_new,
                                size_t *done) {
    bitsift_hash hashes[BS_BLOCK_KEYS];
    struct bs_block block = {set->kernel, set->options.seed, keys, hashes, NULL};
    bitsift_status hashed = BITSIFT_OK;
    /* Threads hash before they queue for the lock. */
    if (keys.source != BS_FROM_HASHES &&
        (set->is_thread_safe || !bs_needs_no_hasher(&set->options, keys.source))) {
        block.keys = (struct bs_keys){BS_FROM_HASHES, hashes, 0};
        hashed = bs_hash_keys(set, keys, hashes, &block.keys.count);
    }
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = (set->bitmap ? add_to_bitmap : add_to_filter)(set, &block, is_new, done);
    if (status == BITSIFT_ERROR_UNSUPPORTED && keys.source != BS_FROM_HASHES) {
        size_t more = 0;
        status = add_with_both_seeds(set, bs_keys_slice(keys, *done, block.keys.count - *done),
                                     is_new + *done, &more);
        *done += more;
    }
    return bs_end(&access, status < 0 ? status : hashed);
}

static bitsift_status add_keys(bitsift_set *set, struct bs_keys keys, uint8_t *is_new,
                               size_t *done) {
    bitsift_status status = set->is_read_only ? BITSIFT_ERROR_READ_ONLY : BITSIFT_OK;
    size_t at = 0;
    while (at < keys.count && status == BITSIFT_OK) {
        uint8_t unwanted[BS_BLOCK_KEYS];
        size_t added = 0;
        status = add_block(set, bs_keys_slice(keys, at, bs_min(keys.count - at, BS_BLOCK_KEYS)),
                           is_new ? is_new + at : unwanted, &added);
        at += added;
    }
    if (done)
        *done = at;
    return status;
}

bitsift_status bitsift_add_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                 uint8_t *is_new, size_t *done) {
    return add_keys(set, (struct bs_keys){BS_FROM_BYTES, keys, count}, is_new, done);
}

bitsift_status bitsift_add_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                     uint8_t *is_new, size_t *done) {
    return add_keys(set, (struct bs_keys){BS_FROM_INTS, keys, count}, is_new, done);
}

bitsift_status bitsift_add_hash_batch(bitsift_set *set, const bitsift_hash *hashes, size_t count,
                                      uint8_t *is_new, size_t *done) {
    return add_keys(set, (struct bs_keys){BS_FROM_HASHES, hashes, count}, is_new, done);
}

__attribute__((noinline)) static bitsift_status
add_as_batch(bitsift_set *set, enum bs_source source, const void *item) {
    uint8_t is_new = 0;
    BS_TRY(add_keys(set, (struct bs_keys){source, item, 1}, &is_new, NULL));
    return is_new;
}

/* Whether a key can go straight into the newest stage, with no growth and no page to mark. */
BS_INLINE bool takes_plain_adds(const bitsift_set *set) {
    if (!bs_is_plain(set) || set->is_read_only)
        return false;
    const struct bs_stage *stage = &set->filter.stages[set->filter.stage_count - 1];
    return stage->count < stage->shape.capacity && !stage->bits.unchanged;
}

BS_INLINE bitsift_status add_to_plain_set(bitsift_set *set, bitsift_hash hash) {
    size_t older = set->filter.stage_count - 1;
    struct bs_stage *stage = &set->filter.stages[older];
    if (bs_stages_claim(&set->filter, older, set->kernel, hash))
        return BITSIFT_NO;
    bool is_new = set->kernel->add_key(stage->bits.words, &stage->shape.geometry, hash);
    stage->count += is_new;
    return is_new;
}

static bool can_take_shortcut(const bitsift_set *set, enum bs_source source) {
    return bs_has_shortcut(set, source) && *set->shortcut.count < set->shortcut_capacity;
}

/* These stay out of line, so that the shortcut needs no stack frame. */
__attribute__((noinline)) static bitsift_status add_bytes(bitsift_set *set, const void *key,
                                                          size_t size) {
    if (takes_plain_adds(set) && set->options.keys == BITSIFT_KEYS_TEXT)
        return add_to_plain_set(set, set->kernel->hash_bytes(key, size, set->options.seed));
    return add_as_batch(set, BS_FROM_BYTES, &(bitsift_key){key, size});
}

__attribute__((noinline)) static bitsift_status add_int(bitsift_set *set, int64_t key) {
    if (takes_plain_adds(set) && set->options.keys == BITSIFT_KEYS_INT)
        return add_to_plain_set(set, bs_hash_int(key, set->options.seed));
    return add_as_batch(set, BS_FROM_INTS, &(int64_t){key});
}

bitsift_status bitsift_add(bitsift_set *set, const void *key, size_t size) {
    return can_take_shortcut(set, BS_FROM_BYTES) ? set->one_key.add_bytes(&set->shortcut, key, size)
                                                 : add_bytes(set, key, size);
}

bitsift_status bitsift_add_int(bitsift_set *set, int64_t key) {
    return can_take_shortcut(set, BS_FROM_INTS) ? set->one_key.add_int(&set->shortcut, key)
                                                : add_int(set, key);
}

bitsift_status bitsift_add_hash(bitsift_set *set, bitsift_hash hash) {
    return takes_plain_adds(set)
               ? add_to_plain_set(set, hash)
               : add_as_batch(set, BS_FROM_HASHES, &(bitsift_hash){hash.low, hash.high});
}
