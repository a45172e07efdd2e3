#include "set/items.h"

#include "base/memory.h"

bitsift_status bitsift_digest_batch(const bitsift_info *info, const bitsift_key *normal_forms,
                                    size_t count, bitsift_digest *digests) {
    if (bitsift_compares_texts(info))
        return BITSIFT_ERROR_UNSUPPORTED;
    bitsift_options options = {.funnel = info->funnel,
                               .seed = info->seed == BITSIFT_AUTO_SEED ? 0 : info->seed,
                               .allocator = &bs_default_allocator};
    const struct bs_structure *structure = bs_find_structure(info->structure);
    struct bs_hasher hasher;
    bs_hasher_init(&hasher, structure, &options, bs_kernel());
    bool has_two = structure->uses_kernel_hash && !options.seed;
    bitsift_status status = BITSIFT_OK;
    for (size_t i = 0; i < count && status == BITSIFT_OK; i++) {
        bitsift_digest *digest = &digests[i];
        status = bs_hash_text(&hasher, normal_forms[i], &digest->unseeded);
        digest->seeded =
            has_two ? bs_hash_with_other_seed(&hasher, normal_forms[i]) : digest->unseeded;
    }
    bs_hasher_release(&hasher);
    return status;
}

static void take_apart(const bitsift_set *set, bitsift_items items, bitsift_hash *hashes,
                       bitsift_hash *other_hashes) {
    bool is_seeded = set->options.seed != 0;
    for (size_t i = 0; i < items.count; i++) {
        const bitsift_digest *digest = &items.digests[i];
        hashes[i] = is_seeded ? digest->seeded : digest->unseeded;
        if (other_hashes)
            other_hashes[i] = is_seeded ? digest->unseeded : digest->seeded;
    }
}

bitsift_status bs_hash_items(const bitsift_set *set, bitsift_items items, bitsift_hash *hashes,
                             bitsift_hash *other_hashes, size_t *done) {
    if (items.digests) {
        take_apart(set, items, hashes, other_hashes);
        *done = items.count;
        return BITSIFT_OK;
    }
    struct bs_keys keys = {BS_BYTE_ITEMS, items.keys, items.count};
    bitsift_status status = bs_hash_for_set(set, BITSIFT_TO_ADD, keys, hashes, done);
    keys.count = *done;
    if (other_hashes)
        BS_TRY(bs_hash_for_both_seeds(set, keys, hashes, other_hashes));
    return status;
}

static bitsift_status add_digests(bitsift_set *set, bitsift_items items, bool only_new,
                                  uint8_t *is_new, size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS], other_hashes[BS_BUNDLE_KEYS];
    take_apart(set, items, hashes, other_hashes);
    struct bs_keys keys = {BS_HASH_ITEMS, hashes, items.count};
    bitsift_status status = bs_add_keys(set, keys, only_new, is_new, done);
    if (status != BITSIFT_ERROR_UNSUPPORTED)
        return status;
    struct bs_bundle rest = {.kernel = set->kernel,
                             .keys = bs_keys_slice(keys, *done, keys.count - *done),
                             .other_hashes = other_hashes + *done};
    struct bs_access access;
    size_t more = 0;
    status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = bs_add_to_contents(set, &rest, is_new + *done, &more);
    *done += more;
    return bs_end(&access, status);
}

bitsift_status bitsift_add_items(bitsift_set *set, bitsift_items items, bool only_new,
                                 uint8_t *is_new, size_t *done) {
    if (!items.digests)
        return bs_add_keys(set, (struct bs_keys){BS_BYTE_ITEMS, items.keys, items.count}, only_new,
                           is_new, done);
    bitsift_status status = BITSIFT_OK;
    size_t added;
    for (*done = 0; *done < items.count && status == BITSIFT_OK; *done += added)
        status =
            add_digests(set, bs_bundle_of_items(items, *done), only_new, is_new + *done, &added);
    return status;
}

bitsift_status bitsift_may_contain_items(const bitsift_set *set, bitsift_items items,
                                         uint8_t *found) {
    if (!items.digests)
        return bitsift_may_contain_batch(set, items.keys, items.count, found);
    bitsift_outlook outlooks[BS_BUNDLE_KEYS];
    for (size_t at = 0, done; at < items.count; at += done) {
        BS_TRY(bitsift_foresee(set, bs_bundle_of_items(items, at), outlooks, &done));
        for (size_t i = 0; i < done; i++)
            found[at + i] = outlooks[i].expiry != 0;
    }
    return BITSIFT_OK;
}
