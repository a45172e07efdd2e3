/* The public side of the allowlist. */
#include "set/set.h"

bitsift_status bs_edit_allowlist(bitsift_set *set, bitsift_key key, bool insert) {
    if (!bs_has_ability(set, BITSIFT_HAS_RATE))
        return BITSIFT_ERROR_UNSUPPORTED;
    struct bs_hasher hasher;
    bitsift_hash hash;
    bitsift_key normal;
    bs_begin_hashing(set, &hasher);
    bitsift_status status =
        bs_hash_item(&hasher, (struct bs_keys){BS_BYTE_ITEMS, &key, 1}, 0, &hash, &normal);
    if (status == BITSIFT_OK && insert)
        status = bs_allowlist_insert(&set->allowlist, hash, normal);
    else if (status == BITSIFT_OK)
        status = bs_allowlist_remove(&set->allowlist, hash, &normal);
    bs_hasher_release(&hasher);
    return status;
}

static bitsift_status edit(bitsift_set *set, bitsift_key key, bool insert) {
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = bs_edit_allowlist(set, key, insert);
    return bs_end(&access, status);
}

bitsift_status bitsift_allow(bitsift_set *set, const void *key, size_t size) {
    return edit(set, (bitsift_key){key, size}, true);
}

bitsift_status bitsift_unallow(bitsift_set *set, const void *key, size_t size) {
    return edit(set, (bitsift_key){key, size}, false);
}

bitsift_status bitsift_list_allowed(const bitsift_set *set,
                                    bitsift_status (*visit)(void *context, bitsift_key key),
                                    void *context) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    if (status == BITSIFT_OK)
        status = bs_allowlist_visit(&set->allowlist, visit, context);
    return bs_end(&access, status);
}
