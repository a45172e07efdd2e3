/* Removing keys, and counting their copies. Neither looks at the allowlist or changes it. */
#include "set/set.h"

static bitsift_status remove_bundle(bitsift_set *set, struct bs_keys keys, uint8_t *was_there,
                                    size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    struct bs_bundle bundle = {.kernel = set->kernel, .keys = {BS_HASH_ITEMS, hashes, 0}};
    /* A malformed key ends the bundle. The keys before it are still removed. */
    bitsift_status hashing =
        bs_hash_for_set(set, BITSIFT_TO_REMOVE, keys, hashes, &bundle.keys.count);
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = set->structure->remove(set->contents, &bundle, was_there, done);
    return bs_end(&access, status < 0 ? status : hashing);
}

static bitsift_status remove_keys(bitsift_set *set, struct bs_keys keys, uint8_t *was_there,
                                  size_t *done) {
    if (done)
        *done = 0;
    if (!bs_has_ability(set, BITSIFT_REMOVES))
        return BITSIFT_ERROR_UNSUPPORTED;
    return bs_change_in_bundles(set, keys, remove_bundle, was_there, done);
}

bitsift_status bitsift_remove_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                    uint8_t *was_there, size_t *done) {
    return remove_keys(set, (struct bs_keys){BS_BYTE_ITEMS, keys, count}, was_there, done);
}

bitsift_status bitsift_remove_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                        uint8_t *was_there, size_t *done) {
    return remove_keys(set, (struct bs_keys){BS_INT_ITEMS, keys, count}, was_there, done);
}

bitsift_status bitsift_remove(bitsift_set *set, const void *key, size_t size) {
    uint8_t was_there = 0;
    BS_TRY(bitsift_remove_batch(set, &(bitsift_key){key, size}, 1, &was_there, NULL));
    return was_there;
}

bitsift_status bitsift_remove_int(bitsift_set *set, int64_t key) {
    uint8_t was_there = 0;
    BS_TRY(bitsift_remove_int_batch(set, &key, 1, &was_there, NULL));
    return was_there;
}

static bitsift_status count_copies(const bitsift_set *set, bitsift_key key, uint64_t *copies) {
    bitsift_hash hash;
    size_t hashed;
    if (!bs_has_ability(set, BITSIFT_COUNTS_COPIES))
        return BITSIFT_ERROR_UNSUPPORTED;
    BS_TRY(bs_hash_for_set(set, BITSIFT_TO_LOOK_UP, (struct bs_keys){BS_BYTE_ITEMS, &key, 1}, &hash,
                           &hashed));
    return set->structure->count_copies(set->contents, hash, copies);
}

bitsift_status bitsift_count_copies(const bitsift_set *set, const void *key, size_t size,
                                    uint64_t *copies) {
    struct bs_access access;
    *copies = 0;
    bitsift_status status = bs_begin_read(set, &access);
    if (status == BITSIFT_OK)
        status = count_copies(set, (bitsift_key){key, size}, copies);
    return bs_end(&access, status);
}
