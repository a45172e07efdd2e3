/* Looking up a batch of keys. The structure is asked first, and the allowlist only about the keys
 * that the structure has.
 *
 * Most keys have one name to look for, their normal form. A malformed key has none. In a blocklist
 * a key has several, such as a domain and each of its parents. The key is found if any name is,
 * unless that name or a more specific one is on the allowlist. */
#include "set/names.h"
#include "set/texts.h"

#include <string.h>

/* Keys are listed until they have enough names. The last may have two walks' worth. */
enum { ENOUGH_NAMES = BS_BUNDLE_KEYS / 2, MAX_NAMES = ENOUGH_NAMES + 2 * BS_MAX_WALK_NAMES };
_Static_assert(MAX_NAMES >= (int)BS_BUNDLE_KEYS, "a bundle of keys with one name each must fit");

/* Which key a name came from, and how. */
struct origin {
    size_t key;
    enum bs_reading reading;
    unsigned depth; /* how many names come before it */
};

/* The answer for a key of which the structure has the name at `origin`. It is "no" if that name, or
 * a more specific one, is on the allowlist. */
static bitsift_status unless_allowed(const bitsift_set *set, struct bs_hasher *hasher,
                                     struct bs_keys keys, struct origin origin) {
    bitsift_hash hash;
    struct bs_name_walk walk;
    BS_TRY(bs_first_name(set, hasher, keys, origin.key, origin.reading, &walk, &hash));
    for (unsigned depth = 0; !bs_allowlist_has(&set->allowlist, hash, &walk.name); depth++) {
        if (depth == origin.depth)
            return BITSIFT_YES;
        BS_TRY(bs_next_name(hasher, &walk, &hash));
    }
    return BITSIFT_NO;
}

/* For keys that go into a bundle as they are. Answers some leading ones, and says how many. */
static bitsift_status look_up_as_given(const bitsift_set *set, struct bs_hasher *hasher,
                                       struct bs_keys keys, uint8_t *found, size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    keys.count = bs_min(keys.count, BS_BUNDLE_KEYS);
    *done = keys.count;
    struct bs_bundle bundle = {
        .kernel = set->kernel, .seed = set->options.seed, .keys = keys, .hashes = hashes};
    BS_TRY(set->structure->test(set->contents, &bundle, found));
    if (!set->allowlist.count)
        return BITSIFT_OK;
    for (size_t i = 0; i < keys.count; i++) {
        if (!found[i] || !bs_allowlist_has(&set->allowlist, bs_bundle_hashes(&bundle)[i], NULL))
            continue;
        /* The hash is that of an allowed key. If the key itself is at hand, its bytes decide. */
        bitsift_status answer = BITSIFT_NO;
        if (keys.type != BS_HASH_ITEMS)
            answer = unless_allowed(set, hasher, keys, (struct origin){.key = i});
        BS_TRY(answer);
        found[i] = (uint8_t)answer;
    }
    return BITSIFT_OK;
}

/* The names to try for some keys: none for a malformed key, several for a domain. */
struct names {
    size_t count;
    bool needs_other_hashes;
    bitsift_hash hashes[MAX_NAMES], other_hashes[MAX_NAMES];
    struct origin origins[MAX_NAMES];
};

/* For keys that have one name at most. They are hashed in runs, from one malformed key to the
 * next, which is faster than one by one. */
static bitsift_status list_sole_names(struct bs_hasher *hasher, struct bs_keys keys,
                                      struct names *names) {
    size_t start = 0;
    while (start < keys.count) {
        struct bs_keys rest = bs_keys_slice(keys, start, keys.count - start);
        size_t run;
        BS_TRY(bs_unless_malformed(bs_hash_keys(hasher, rest, names->hashes + names->count, &run)));
        for (size_t i = 0; i < run; i++)
            names->origins[names->count + i] = (struct origin){.key = start + i};
        names->count += run;
        start += run + 1;
    }
    return BITSIFT_OK;
}

static bitsift_status list_reading(const bitsift_set *set, struct bs_hasher *hasher,
                                   struct bs_keys keys, struct origin origin, struct names *names) {
    struct bs_name_walk walk;
    bitsift_status status = bs_first_name(set, hasher, keys, origin.key, origin.reading, &walk,
                                          &names->hashes[names->count]);
    for (; status == BITSIFT_OK; origin.depth++) {
        if (names->needs_other_hashes)
            names->other_hashes[names->count] = bs_hash_with_other_seed(hasher, walk.name);
        names->origins[names->count++] = origin;
        status = bs_next_name(hasher, &walk, &names->hashes[names->count]);
    }
    return bs_unless_malformed(status);
}

static bitsift_status list_names(const bitsift_set *set, struct bs_hasher *hasher,
                                 struct bs_keys keys, size_t i, struct names *names) {
    size_t before = names->count;
    BS_TRY(
        list_reading(set, hasher, keys, (struct origin){.key = i, .reading = BS_AS_LINE}, names));
    if (!bs_needs_loose_reading(hasher, keys, i, names->count > before))
        return BITSIFT_OK;
    return list_reading(set, hasher, keys, (struct origin){.key = i, .reading = BS_LOOSELY}, names);
}

/* Lists the names of some leading keys, and says how many keys that is. */
static bitsift_status list_leading_keys(const bitsift_set *set, struct bs_hasher *hasher,
                                        struct bs_keys keys, struct names *names, size_t *done) {
    if (!bs_has_hosts(set->options.keys) && !names->needs_other_hashes) {
        *done = bs_min(keys.count, BS_BUNDLE_KEYS);
        return list_sole_names(hasher, bs_keys_slice(keys, 0, *done), names);
    }
    for (*done = 0; *done < keys.count && names->count < ENOUGH_NAMES; ++*done)
        BS_TRY(list_names(set, hasher, keys, *done, names));
    return BITSIFT_OK;
}

static bitsift_status test_names(const bitsift_set *set, const struct names *names, uint8_t *hits) {
    for (size_t at = 0; at < names->count; at += BS_BUNDLE_KEYS) {
        struct bs_bundle bundle = {
            .kernel = set->kernel,
            .keys = {BS_HASH_ITEMS, names->hashes + at, bs_min(names->count - at, BS_BUNDLE_KEYS)},
            .other_hashes = names->needs_other_hashes ? names->other_hashes + at : NULL};
        BS_TRY(set->structure->test(set->contents, &bundle, hits + at));
    }
    return BITSIFT_OK;
}

/* For all other keys. Answers some leading ones, and says how many. */
static bitsift_status look_up_names(const bitsift_set *set, struct bs_hasher *hasher,
                                    struct bs_keys keys, uint8_t *found, size_t *done) {
    struct names names;
    names.count = 0;
    names.needs_other_hashes = bs_has_two_seeds(set);
    BS_TRY(list_leading_keys(set, hasher, keys, &names, done));
    uint8_t hits[MAX_NAMES];
    BS_TRY(test_names(set, &names, hits));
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
    if (bs_are_texts(set, keys))
        return bs_find_texts(set, keys, found);
    bool is_as_given =
        keys.type == BS_HASH_ITEMS ||
        (bs_needs_no_hasher(set->structure, &set->options, keys.type) && !bs_has_two_seeds(set));
    struct bs_hasher hasher;
    bs_begin_hashing(set, &hasher);
    bitsift_status status = BITSIFT_OK;
    for (size_t at = 0, done = 0; at < keys.count && status == BITSIFT_OK; at += done) {
        struct bs_keys rest = bs_keys_slice(keys, at, keys.count - at);
        if (is_as_given)
            status = look_up_as_given(set, &hasher, rest, found + at, &done);
        else
            status = look_up_names(set, &hasher, rest, found + at, &done);
    }
    bs_hasher_release(&hasher);
    return status;
}

bitsift_status bs_find_keys(const bitsift_set *set, struct bs_keys keys, uint8_t *found) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    if (status == BITSIFT_OK)
        status = bs_look_up(set, keys, found);
    return bs_end(&access, status);
}

bitsift_status bitsift_may_contain_batch(const bitsift_set *set, const bitsift_key *keys,
                                         size_t count, uint8_t *found) {
    return bs_find_keys(set, (struct bs_keys){BS_BYTE_ITEMS, keys, count}, found);
}

bitsift_status bitsift_may_contain_int_batch(const bitsift_set *set, const int64_t *keys,
                                             size_t count, uint8_t *found) {
    return bs_find_keys(set, (struct bs_keys){BS_INT_ITEMS, keys, count}, found);
}

bitsift_status bitsift_may_contain_hash_batch(const bitsift_set *set, const bitsift_hash *hashes,
                                              size_t count, uint8_t *found) {
    return bs_find_keys(set, (struct bs_keys){BS_HASH_ITEMS, hashes, count}, found);
}
