/* Hashing keys for a set, apart from adding them. */
#include "set/set.h"

bitsift_status bs_hash_for_set(const bitsift_set *set, struct bs_keys keys, bitsift_hash *hashes,
                               size_t *done) {
    struct bs_hasher hasher;
    bs_begin_hashing(set, &hasher);
    bitsift_status status = bs_hash_keys(&hasher, keys, hashes, done);
    bs_hasher_release(&hasher);
    return status;
}

bitsift_status bitsift_hash_batch(const bitsift_set *set, const bitsift_key *keys, size_t count,
                                  bitsift_hash *hashes, size_t *done) {
    struct bs_keys batch = {BS_BYTE_ITEMS, keys, count};
    size_t unwanted;
    if (!done)
        done = &unwanted;
    /* Only a refresh changes how keys are hashed, so only a reader needs the lock. */
    if (!set->is_read_only)
        return bs_hash_for_set(set, batch, hashes, done);
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    *done = 0;
    if (status == BITSIFT_OK)
        status = bs_hash_for_set(set, batch, hashes, done);
    return bs_end(&access, status);
}
