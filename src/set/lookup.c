/* Looking up a batch of keys. The structure is asked first, and the allowlist only about the keys
 * that the structure has.
 *
 * Most keys have one name to look for, their normal form. A malformed key has none. In a set of
 * domains a key has several: the domain, and each of its parents. The key is found if any name is,
 * unless that name or a more specific one is on the allowlist. */
#include "set/set.h"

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
    if (!dot)
        return false;
    *name = (bitsift_key){dot + 1, name->size - (size_t)(dot + 1 - (const char *)name->data)};
    return true;
}

/* The answer for a key of which the structure has the name at `origin`. It is "no" if that name, or
 * a more specific one, is on the allowlist. */
static bitsift_status unless_allowed(const bitsift_set *set, struct bs_hasher *hasher,
                                     struct bs_keys keys, struct origin origin) {
    bitsift_hash hash;
    bitsift_key name;
    BS_TRY(read_key(hasher, keys, origin, &hash, &name));
    for (unsigned depth = 0; !bs_allowlist_has(&set->allowlist, hash, &name); depth++) {
        if (depth == origin.depth || !to_parent(set, &name))
            return BITSIFT_YES;
        BS_TRY(bs_hash_text(hasher, name, &hash));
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
    bitsift_hash hashes[BS_BUNDLE_KEYS], other_hashes[BS_BUNDLE_KEYS];
    struct origin origins[BS_BUNDLE_KEYS];
};

/* A malformed key is no error in a lookup. It has no name, and so is not found. */
static bitsift_status unless_malformed(bitsift_status status) {
    bool is_malformed = status == BITSIFT_ERROR_KEY || status == BITSIFT_ERROR_RANGE;
    return is_malformed ? BITSIFT_OK : status;
}

/* For keys that have one name at most. They are hashed in runs, from one malformed key to the
 * next, which is faster than one by one. */
static bitsift_status list_sole_names(struct bs_hasher *hasher, struct bs_keys keys,
                                      struct names *names) {
    size_t start = 0;
    while (start < keys.count) {
        struct bs_keys rest = bs_keys_slice(keys, start, keys.count - start);
        size_t run;
        BS_TRY(unless_malformed(bs_hash_keys(hasher, rest, names->hashes + names->count, &run)));
        for (size_t i = 0; i < run; i++)
            names->origins[names->count + i] = (struct origin){.key = start + i};
        names->count += run;
        start += run + 1;
    }
    return BITSIFT_OK;
}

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
    return unless_malformed(status);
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
    BS_TRY(list_reading(set, hasher, keys, (struct origin){.key = i, .reading = AS_LINE}, names));
    if (set->options.keys != BITSIFT_KEYS_DOMAIN || keys.type != BS_BYTE_ITEMS)
        return BITSIFT_OK;
    if (names->count > before && !has_address_in_comment(((const bitsift_key *)keys.items)[i]))
        return BITSIFT_OK;
    return list_reading(set, hasher, keys, (struct origin){.key = i, .reading = AS_SENDER}, names);
}

/* Lists the names of as many leading keys as fit a bundle, and says how many keys that is. */
static bitsift_status list_leading_keys(const bitsift_set *set, struct bs_hasher *hasher,
                                        struct bs_keys keys, struct names *names, size_t *done) {
    bool has_domains = set->options.keys == BITSIFT_KEYS_DOMAIN;
    if (!has_domains && !names->needs_other_hashes) {
        *done = bs_min(keys.count, BS_BUNDLE_KEYS);
        return list_sole_names(hasher, bs_keys_slice(keys, 0, *done), names);
    }
    size_t room_needed = has_domains ? MAX_NAMES_OF_A_KEY : 1;
    for (*done = 0; *done < keys.count && names->count + room_needed <= BS_BUNDLE_KEYS; ++*done)
        BS_TRY(list_names(set, hasher, keys, *done, names));
    return BITSIFT_OK;
}

/* For all other keys. Answers some leading ones, and says how many. */
static bitsift_status look_up_names(const bitsift_set *set, struct bs_hasher *hasher,
                                    struct bs_keys keys, uint8_t *found, size_t *done) {
    struct names names;
    names.count = 0;
    names.needs_other_hashes = bs_has_two_seeds(set);
    BS_TRY(list_leading_keys(set, hasher, keys, &names, done));
    uint8_t hits[BS_BUNDLE_KEYS];
    struct bs_bundle bundle = {.kernel = set->kernel,
                               .keys = {BS_HASH_ITEMS, names.hashes, names.count},
                               .other_hashes =
                                   names.needs_other_hashes ? names.other_hashes : NULL};
    BS_TRY(set->structure->test(set->contents, &bundle, hits));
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
