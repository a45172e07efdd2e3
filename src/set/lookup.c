/* Looking keys up: the filter first, and the allowlist only where that says "maybe". */
#include "set/hasher.h"

#include "base/status.h"

#include <string.h>

enum { MAX_LABELS = 127, MAX_NAMES_OF_A_KEY = 2 * MAX_LABELS };

/* A key is read as a line of a list. In a set of domains it is also read as a sender's address if
 * it is no such line, or if what looks like its comment holds an '@'. */
enum reading { AS_LINE, AS_SENDER };

/* Which key a name came from, and how. */
struct origin {
    size_t key;
    enum reading reading;
    unsigned depth; /* how many parents up */
};

static bitsift_status read_key(struct bs_hasher *hasher, struct bs_keys keys, struct origin origin,
                               bitsift_hash *hash, bitsift_key *name) {
    if (origin.reading == AS_LINE)
        return bs_hash_item(hasher, keys, origin.key, hash, name);
    bitsift_key sender = ((const bitsift_key *)keys.items)[origin.key];
    BS_TRY(bs_find_sender_domain(sender, &hasher->normal, name));
    return bs_hash_text(hasher, *name, hash);
}

/* Moves on to the parent domain, if the set has those and the name has one. */
static bool to_parent(const bitsift_set *set, bitsift_key *name) {
    if (set->options.keys != BITSIFT_KEYS_DOMAIN || bs_is_numeric_name(*name))
        return false;
    const char *dot = memchr(name->data, '.', name->size);
    if (dot)
        *name = (bitsift_key){dot + 1, name->size - (size_t)(dot + 1 - (const char *)name->data)};
    return dot != NULL;
}

/* The answer for a key of which the filter holds a name: the most specific entry decides, and the
 * allowlist wins a tie. */
static bitsift_status unless_allowed(const bitsift_set *set, struct bs_hasher *hasher,
                                     struct bs_keys keys, struct origin origin) {
    bitsift_hash hash;
    bitsift_key name;
    BS_TRY(read_key(hasher, keys, origin, &hash, &name));
    while (!bs_allowlist_has(&set->allowlist, hash, &name)) {
        if (origin.depth-- == 0 || !to_parent(set, &name))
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
    struct bs_block block = {set->kernel, set->options.seed, keys, hashes, NULL};
    BS_TRY(test_block(set, &block, found));
    for (size_t i = 0; set->allowlist.count && i < keys.count; i++) {
        if (!found[i] || !bs_allowlist_has(&set->allowlist, bs_block_hashes(&block)[i], NULL))
            continue;
        bitsift_status answer = keys.source == BS_FROM_HASHES
                                    ? BITSIFT_NO
                                    : unless_allowed(set, hasher, keys, (struct origin){.key = i});
        BS_TRY(answer);
        found[i] = (uint8_t)answer;
    }
    return BITSIFT_OK;
}

/* The names to try for some keys: none for a malformed key, several for a domain. */
struct names {
    size_t count;
    bool needs_other_hashes;
    bitsift_hash hashes[BS_BLOCK_KEYS], other_hashes[BS_BLOCK_KEYS];
    struct origin origins[BS_BLOCK_KEYS];
};

static bitsift_status list_reading(const bitsift_set *set, struct bs_hasher *hasher,
                                   struct bs_keys keys, struct origin origin, struct names *names) {
    bitsift_key name = {0};
    bool needs_name = set->options.keys == BITSIFT_KEYS_DOMAIN || names->needs_other_hashes;
    bitsift_status status =
        read_key(hasher, keys, origin, &names->hashes[names->count], needs_name ? &name : NULL);
    for (; status == BITSIFT_OK; origin.depth++) {
        if (names->needs_other_hashes)
            names->other_hashes[names->count] = bs_hash_with_other_seed(hasher, name);
        names->origins[names->count++] = origin;
        if (!to_parent(set, &name))
            break;
        status = bs_hash_text(hasher, name, &names->hashes[names->count]);
    }
    return status == BITSIFT_ERROR_KEY || status == BITSIFT_ERROR_RANGE ? BITSIFT_OK : status;
}

static bool has_address_in_comment(bitsift_key line) {
    if (!memchr(line.data, '#', line.size))
        return false;
    size_t start = bs_without_comment(line).size;
    return memchr((const char *)line.data + start, '@', line.size - start);
}

static bitsift_status list_names(const bitsift_set *set, struct bs_hasher *hasher,
                                 struct bs_keys keys, size_t i, struct names *names) {
    size_t before = names->count;
    BS_TRY(list_reading(set, hasher, keys, (struct origin){i, AS_LINE, 0}, names));
    if (set->options.keys != BITSIFT_KEYS_DOMAIN || keys.source != BS_FROM_BYTES)
        return BITSIFT_OK;
    if (names->count > before && !has_address_in_comment(((const bitsift_key *)keys.items)[i]))
        return BITSIFT_OK;
    return list_reading(set, hasher, keys, (struct origin){i, AS_SENDER, 0}, names);
}

static bitsift_status look_up_names(const bitsift_set *set, struct bs_hasher *hasher,
                                    struct bs_keys keys, uint8_t *found, size_t *done) {
    struct names names;
    names.count = 0;
    names.needs_other_hashes = bs_filter_has_two_seeds(&set->filter);
    size_t room_needed = set->options.keys == BITSIFT_KEYS_DOMAIN ? MAX_NAMES_OF_A_KEY : 1;
    for (*done = 0; *done < keys.count && names.count + room_needed <= BS_BLOCK_KEYS; ++*done)
        BS_TRY(list_names(set, hasher, keys, *done, &names));
    uint8_t hits[BS_BLOCK_KEYS];
    struct bs_block block = {.kernel = set->kernel,
                             .keys = {BS_FROM_HASHES, names.hashes, names.count},
                             .other_hashes = names.needs_other_hashes ? names.other_hashes : NULL};
    BS_TRY(test_block(set, &block, hits));
    memset(found, 0, *done);
    for (size_t i = 0; i < names.count; i++) {
        bitsift_status answer = hits[i];
        if (set->allowlist.count && answer)
            answer = unless_allowed(set, hasher, keys, names.origins[i]);
        BS_TRY(answer);
        found[names.origins[i].key] |= (uint8_t)answer;
    }
    return BITSIFT_OK;
}

bitsift_status bs_look_up(const bitsift_set *set, struct bs_keys keys, uint8_t *found) {
    bool is_as_given =
        keys.source == BS_FROM_HASHES ||
        (bs_needs_no_hasher(&set->options, keys.source) && !bs_filter_has_two_seeds(&set->filter));
    struct bs_hasher hasher;
    bs_hasher_init(&hasher, set);
    bitsift_status status = BITSIFT_OK;
    for (size_t at = 0, done = 0; at < keys.count && status == BITSIFT_OK; at += done)
        status = (is_as_given ? look_up_as_given : look_up_names)(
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
