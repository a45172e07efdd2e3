/* Hashing keys for a set, apart from adding them. */
#include "bitsift_text.h"
#include "set/items.h"

bitsift_status bs_hash_for_set(const bitsift_set *set, bitsift_key_use use, struct bs_keys keys,
                               bitsift_hash *hashes, size_t *done) {
    struct bs_hasher hasher;
    bs_begin_hashing(set, &hasher);
    hasher.normaliser.use = bs_use_in(set, use);
    bitsift_status status = bs_hash_keys(&hasher, keys, hashes, done);
    bs_hasher_release(&hasher);
    return status;
}

void bitsift_hash_bytes(uint64_t seed, const bitsift_key *keys, size_t count,
                        bitsift_hash *hashes) {
    bs_kernel()->hash_keys((struct bs_keys){BS_BYTE_ITEMS, keys, count}, seed, hashes);
}

bitsift_status bs_hash_for_both_seeds(const bitsift_set *set, struct bs_keys keys,
                                      bitsift_hash *hashes, bitsift_hash *other_hashes) {
    struct bs_hasher hasher;
    bs_begin_hashing(set, &hasher);
    bitsift_status status = BITSIFT_OK;
    for (size_t i = 0; i < keys.count && status == BITSIFT_OK; i++) {
        bitsift_key normal;
        status = bs_hash_item(&hasher, keys, i, &hashes[i], &normal);
        if (status == BITSIFT_OK)
            other_hashes[i] = bs_hash_with_other_seed(&hasher, normal);
    }
    bs_hasher_release(&hasher);
    return status;
}

/* Only a refresh changes how keys are hashed, so only a reader needs the lock. */
bitsift_status bs_with_hashing(const bitsift_set *set, bs_hashing *work, bitsift_key_use use,
                               struct bs_keys keys, bitsift_hash *hashes, size_t *done) {
    size_t unwanted;
    if (!done)
        done = &unwanted;
    if (!set->is_read_only)
        return work(set, use, keys, hashes, done);
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    *done = 0;
    if (status == BITSIFT_OK)
        status = work(set, use, keys, hashes, done);
    return bs_end(&access, status);
}

static bitsift_status hash_up_to_subdomains(const bitsift_set *set, bitsift_key_use use,
                                            struct bs_keys keys, bitsift_hash *hashes,
                                            size_t *done) {
    bitsift_status status = bs_hash_for_set(set, use, keys, hashes, done);
    keys.count = *done;
    *done = bs_count_before_subdomains(set, keys);
    return *done < keys.count ? BITSIFT_ERROR_UNSUPPORTED : status;
}

bitsift_status bitsift_hash_batch(const bitsift_set *set, const bitsift_key *keys, size_t count,
                                  bitsift_hash *hashes, size_t *done) {
    return bs_with_hashing(set, hash_up_to_subdomains, BITSIFT_TO_ADD,
                           (struct bs_keys){BS_BYTE_ITEMS, keys, count}, hashes, done);
}
