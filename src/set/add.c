/* Adding a batch of keys. It goes to the structure in bundles, and takes the lock for each. */
#include "set/texts.h"

/* An allowed key is new, so in a set that forgets, its age must start again. */
static bitsift_status add_around_allowed(bitsift_set *set, struct bs_bundle *bundle,
                                         uint8_t *is_new, size_t *done) {
    const bitsift_hash *hashes = bs_bundle_hashes(bundle);
    size_t count = bundle->keys.count;
    while (*done < count) {
        size_t first = *done, end = first, added = 0;
        while (end < count && !bs_allowlist_has(&set->allowlist, hashes[end], NULL))
            end++;
        struct bs_bundle part = {.keys = bs_keys_slice(bundle->keys, first, end - first)};
        bitsift_status status = set->structure->add(set->contents, &part, is_new + first, &added);
        *done += added;
        if (status < 0 || end == count)
            return status;
        BS_TRY(set->structure->ageing->add_as_new(set->contents, hashes[end]));
        bs_allowlist_remove(&set->allowlist, hashes[end], NULL);
        is_new[(*done)++] = 1;
    }
    return BITSIFT_OK;
}

bitsift_status bs_add_to_contents(bitsift_set *set, struct bs_bundle *bundle, uint8_t *is_new,
                                  size_t *done) {
    if (set->allowlist.count && set->structure->ageing)
        return add_around_allowed(set, bundle, is_new, done);
    bitsift_status status = set->structure->add(set->contents, bundle, is_new, done);
    /* An allowed key answered "no" until now, so it is new whatever the structure says. */
    for (size_t i = 0; i < *done && set->allowlist.count; i++)
        is_new[i] |= bs_allowlist_remove(&set->allowlist, bs_bundle_hashes(bundle)[i], NULL);
    return status;
}

/* The slow way, for the rare set that has or needs two seeds. */
static bitsift_status add_with_both_seeds(bitsift_set *set, struct bs_keys keys, uint8_t *is_new,
                                          size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS], other_hashes[BS_BUNDLE_KEYS];
    BS_TRY(bs_hash_for_both_seeds(set, keys, hashes, other_hashes));
    struct bs_bundle bundle = {.kernel = set->kernel,
                               .keys = {BS_HASH_ITEMS, hashes, keys.count},
                               .other_hashes = other_hashes};
    return bs_add_to_contents(set, &bundle, is_new, done);
}

static bool must_hash_first(const bitsift_set *set, enum bs_item_type type) {
    if (type == BS_HASH_ITEMS)
        return false;
    /* Threads hash before they queue for the lock, so that they hold it for less time. */
    return set->is_thread_safe || !bs_needs_no_hasher(set->structure, &set->options, type);
}

static bitsift_status add_bundle(bitsift_set *set, struct bs_keys keys, bool only_new,
                                 uint8_t *is_new, size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    struct bs_bundle bundle = {.kernel = set->kernel,
                               .seed = set->options.seed,
                               .keys = keys,
                               .hashes = hashes,
                               .only_new = only_new};
    /* A malformed key ends the bundle. The keys before it are still added. */
    bitsift_status hashing = BITSIFT_OK;
    if (must_hash_first(set, keys.type)) {
        hashing = bs_hash_for_set(set, BITSIFT_TO_ADD, keys, hashes, &bundle.keys.count);
        bs_bundle_note_hashed(&bundle);
    }
    struct bs_access access;
    size_t first_for_subdomains = bundle.keys.count;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK && bs_is_blocklist_kind(set->options.keys))
        status = bs_note_subdomain_entries(set, bs_keys_slice(keys, 0, bundle.keys.count),
                                           &first_for_subdomains);
    if (status == BITSIFT_OK)
        status = bs_add_to_contents(set, &bundle, is_new, done);
    if (status == BITSIFT_ERROR_UNSUPPORTED && keys.type != BS_HASH_ITEMS) {
        struct bs_keys rest = bs_keys_slice(keys, *done, bundle.keys.count - *done);
        size_t more = 0;
        status = add_with_both_seeds(set, rest, is_new + *done, &more);
        *done += more;
    }
    /* No lookup had tried that entry, so it is new whatever the structure says. */
    if (first_for_subdomains < *done)
        is_new[first_for_subdomains] = 1;
    else if (first_for_subdomains < bundle.keys.count)
        bs_unnote_subdomain_entries(set);
    return bs_end(&access, status < 0 ? status : hashing);
}

static bitsift_status add_all(bitsift_set *set, struct bs_keys keys, uint8_t *is_new,
                              size_t *done) {
    return add_bundle(set, keys, false, is_new, done);
}

static bitsift_status add_new(bitsift_set *set, struct bs_keys keys, uint8_t *is_new,
                              size_t *done) {
    return add_bundle(set, keys, true, is_new, done);
}

bitsift_status bs_change_in_bundles(bitsift_set *set, struct bs_keys keys, bs_bundle_change *change,
                                    uint8_t *answers, size_t *done) {
    bitsift_status status = set->is_read_only ? BITSIFT_ERROR_READ_ONLY : BITSIFT_OK;
    size_t at = 0;
    while (at < keys.count && status == BITSIFT_OK) {
        struct bs_keys some = bs_keys_slice(keys, at, bs_min(keys.count - at, BS_BUNDLE_KEYS));
        uint8_t unwanted[BS_BUNDLE_KEYS];
        size_t changed = 0;
        status = change(set, some, answers ? answers + at : unwanted, &changed);
        at += changed;
    }
    if (done)
        *done = at;
    return status;
}

bitsift_status bs_add_keys(bitsift_set *set, struct bs_keys keys, bool only_new, uint8_t *is_new,
                           size_t *done) {
    if (bs_are_texts(set, keys))
        return bs_change_in_bundles(set, keys, bs_add_texts, is_new, done);
    return bs_change_in_bundles(set, keys, only_new ? add_new : add_all, is_new, done);
}

bitsift_status bitsift_add_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                 uint8_t *is_new, size_t *done) {
    return bs_add_keys(set, (struct bs_keys){BS_BYTE_ITEMS, keys, count}, false, is_new, done);
}

bitsift_status bitsift_add_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                     uint8_t *is_new, size_t *done) {
    return bs_add_keys(set, (struct bs_keys){BS_INT_ITEMS, keys, count}, false, is_new, done);
}

bitsift_status bitsift_add_hash_batch(bitsift_set *set, const bitsift_hash *hashes, size_t count,
                                      uint8_t *is_new, size_t *done) {
    return bs_add_keys(set, (struct bs_keys){BS_HASH_ITEMS, hashes, count}, false, is_new, done);
}

bitsift_status bitsift_add_if_new_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                        uint8_t *is_new, size_t *done) {
    return bs_add_keys(set, (struct bs_keys){BS_BYTE_ITEMS, keys, count}, true, is_new, done);
}

bitsift_status bitsift_add_if_new_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                            uint8_t *is_new, size_t *done) {
    return bs_add_keys(set, (struct bs_keys){BS_INT_ITEMS, keys, count}, true, is_new, done);
}

bitsift_status bitsift_add_if_new_hash_batch(bitsift_set *set, const bitsift_hash *hashes,
                                             size_t count, uint8_t *is_new, size_t *done) {
    return bs_add_keys(set, (struct bs_keys){BS_HASH_ITEMS, hashes, count}, true, is_new, done);
}
