/* Looking keys up: the filter first, and the allowlist only where that says "maybe". */
#include "set/hasher.h"

#include "base/status.h"

#include <string.h>

enum { MAX_NAMES_OF_A_KEY = 127 }; /* labels in the longest host name */

/* Moves on to the parent domain, if the set has those and the name has one. */
static bool to_parent(const bitsift_set *set, bitsift_key *name) {
    const char *dot =
        set->options.keys == BITSIFT_KEYS_DOMAIN ? memchr(name->data, '.', name->size) : NULL;
    if (dot)
        *name = (bitsift_key){dot + 1, name->size - (size_t)(dot + 1 - (const char *)name->data)};
    return dot != NULL;
}

/* The answer for a key of which the filter holds the name `depth` parents up: the most specific
 * entry decides, and the allowlist wins a tie. */
static bitsift_status unless_allowed(const bitsift_set *set, struct bs_hasher *hasher,
                                     struct bs_keys keys, size_t i, unsigned depth) {
    bitsift_hash hash;
    bitsift_key name;
    BS_TRY(bs_hash_item(hasher, keys, i, &hash, &name));
    while (!bs_allowlist_has(&set->allowlist, hash, &name)) {
        if (depth-- == 0 || !to_parent(set, &name))
            return BITSIFT_YES;
        BS_TRY(bs_hash_text(hasher, name, &hash));
    }
    return BITSIFT_NO;
}

static bitsift_status test_block(const bitsift_set *set, struct bs_block *block, uint8_t *found) {
    if (!set->bitmap)
        return bs_filter_test(&set->filter, block, found);
    uint64_t values[BS_BLOCK_KEYS];
    bitsift_bitmap_get_batch(set->bitmap, bs_bitmap_values(block, values), block->keys.count,
                             found);
    return BITSIFT_OK;
}

/* Each of these two answers some leading keys, and says how many. */
static bitsift_status look_up_as_given(const bitsift_set *set, struct bs_hasher *hasher,
                                       struct bs_keys keys, uint8_t *found, size_t *done) {
    bitsift_hash hashes[BS_BLOCK_KEYS];
    *done = keys.count = bs_min(keys.count, BS_BLOCK_KEYS);
    struct bs_block block = {set->kernel, set->options.seed, keys, hashes};
    BS_TRY(test_block(set, &block, found));
    for (size_t i = 0; set->allowlist.count && i < keys.count; i++) {
        if (!found[i] || !bs_allowlist_has(&set->allowlist, bs_block_hashes(&block)[i], NULL))
            continue;
        bitsift_status answer =
            keys.source == BS_FROM_HASHES ? BITSIFT_NO : unless_allowed(set, hasher, keys, i, 0);
        BS_TRY(answer);
        found[i] = (uint8_t)answer;
    }
    return BITSIFT_OK;
}

/* The names to try for some keys: none for a malformed key, several for a domain. */
struct names {
    size_t count;
    bitsift_hash hashes[BS_BLOCK_KEYS];
    size_t keys[BS_BLOCK_KEYS];
    uint8_t depths[BS_BLOCK_KEYS];
};

static bitsift_status list_names(const bitsift_set *set, struct bs_hasher *hasher,
                                 struct bs_keys keys, size_t i, struct names *names) {
    bitsift_key name = {0};
    bitsift_status status = bs_hash_item(hasher, keys, i, &names->hashes[names->count],
                                         set->options.keys == BITSIFT_KEYS_DOMAIN ? &name : NULL);
    for (uint8_t depth = 0; status == BITSIFT_OK; depth++) {
        names->keys[names->count] = i;
        names->depths[names->count++] = depth;
        if (!to_parent(set, &name))
            break;
        status = bs_hash_text(hasher, name, &names->hashes[names->count]);
    }
    return status == BITSIFT_ERROR_KEY || status == BITSIFT_ERROR_RANGE ? BITSIFT_OK : status;
}

static bitsift_status look_up_names(const bitsift_set *set, struct bs_hasher *hasher,
                                    struct bs_keys keys, uint8_t *found, size_t *done) {
    struct names names;
    names.count = 0;
    for (*done = 0; *done < keys.count && names.count + MAX_NAMES_OF_A_KEY <= BS_BLOCK_KEYS;
         ++*done)
        BS_TRY(list_names(set, hasher, keys, *done, &names));
    uint8_t hits[BS_BLOCK_KEYS];
    struct bs_block block = {.kernel = set->kernel,
                             .keys = {BS_FROM_HASHES, names.hashes, names.count}};
    BS_TRY(test_block(set, &block, hits));
    memset(found, 0, *done);
    for (size_t i = 0; i < names.count; i++) {
        bitsift_status answer = hits[i];
        if (set->allowlist.count && answer)
            answer = unless_allowed(set, hasher, keys, names.keys[i], names.depths[i]);
        BS_TRY(answer);
        found[names.keys[i]] |= (uint8_t)answer;
    }
    return BITSIFT_OK;
}

bitsift_status bs_look_up(const bitsift_set *set, struct bs_keys keys, uint8_t *found) {
    struct bs_hasher hasher;
    bs_hasher_init(&hasher, set);
    bitsift_status status = BITSIFT_OK;
    for (size_t at = 0, done = 0; at < keys.count && status == BITSIFT_OK; at += done)
        status =
            (bs_needs_no_hasher(&set->options, keys.source) ? look_up_as_given : look_up_names)(
                set, &hasher, bs_keys_slice(keys, at, keys.count - at), found + at, &done);
    bs_hasher_release(&hasher);
    return status;
}

static bitsift_status look_up(const bitsift_set *set, struct bs_keys keys, uint8_t *found) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    return bs_end(&access, status < 0 ? status : bs_look_up(set, keys, found));
}

bitsift_status bitsift_may_contain_batch(const bitsift_set *set, const bitsift_key *keys,
                                         size_t count, uint8_t *found) {
    return look_up(set, (struct bs_keys){BS_FROM_BYTES, keys, count}, found);
}

bitsift_status bitsift_may_contain_int_batch(const bitsift_set *set, const int64_t *keys,
                                             size_t count, uint8_t *found) {
    return look_up(set, (struct bs_keys){BS_FROM_INTS, keys, count}, found);
}

bitsift_status bitsift_may_contain_hash_batch(const bitsift_set *set, const bitsift_hash *hashes,
                                              size_t count, uint8_t *found) {
    return look_up(set, (struct bs_keys){BS_FROM_HASHES, hashes, count}, found);
}

__attribute__((noinline)) static bitsift_status
look_up_one(const bitsift_set *set, enum bs_source source, const void *item) {
    uint8_t found = 0;
    BS_TRY(look_up(set, (struct bs_keys){source, item, 1}, &found));
    return found;
}

BS_INLINE bitsift_status look_up_in_plain_set(const bitsift_set *set, bitsift_hash hash) {
    return bs_stages_claim(&set->filter, set->filter.stage_count, set->kernel, hash);
}

/* These stay out of line, so that the shortcut needs no stack frame. */
__attribute__((noinline)) static bitsift_status look_up_bytes(const bitsift_set *set,
                                                              const void *key, size_t size) {
    if (bs_is_plain(set) && set->options.keys == BITSIFT_KEYS_TEXT)
        return look_up_in_plain_set(set, set->kernel->hash_bytes(key, size, set->options.seed));
    return look_up_one(set, BS_FROM_BYTES, &(bitsift_key){key, size});
}

__attribute__((noinline)) static bitsift_status look_up_int(const bitsift_set *set, int64_t key) {
    if (bs_is_plain(set) && set->options.keys == BITSIFT_KEYS_INT)
        return look_up_in_plain_set(set, bs_hash_int(key, set->options.seed));
    return look_up_one(set, BS_FROM_INTS, &(int64_t){key});
}

bitsift_status bitsift_may_contain(const bitsift_set *set, const void *key, size_t size) {
    return bs_has_shortcut(set, BS_FROM_BYTES) ? set->one_key.has_bytes(&set->shortcut, key, size)
                                               : look_up_bytes(set, key, size);
}

bitsift_status bitsift_may_contain_int(const bitsift_set *set, int64_t key) {
    return bs_has_shortcut(set, BS_FROM_INTS) ? set->one_key.has_int(&set->shortcut, key)
                                              : look_up_int(set, key);
}

bitsift_status bitsift_may_contain_hash(const bitsift_set *set, bitsift_hash hash) {
    return bs_is_plain(set)
               ? look_up_in_plain_set(set, hash)
               : look_up_one(set, BS_FROM_HASHES, &(bitsift_hash){hash.low, hash.high});
}
