/* The public side of the allowlist. */
#include "set/set.h"

bitsift_status bs_edit_allowlist(bitsift_set *set, bitsift_key key, enum bs_allowlist_edit edit,
                                 bitsift_key_use use) {
    if (!bs_has_ability(set, BITSIFT_HAS_RATE))
        return BITSIFT_ERROR_UNSUPPORTED;
    struct bs_hasher hasher;
    bitsift_hash hash;
    bitsift_key normal;
    bs_begin_hashing(set, &hasher);
    hasher.normaliser.use = bs_use_in(set, use);
    struct bs_keys one = {BS_BYTE_ITEMS, &key, 1};
    bitsift_status status = bs_hash_item(&hasher, one, 0, &hash, &normal);
    size_t first_for_subdomains = 1;
    if (status == BITSIFT_OK && use == BITSIFT_TO_ALLOW)
        status = bs_note_subdomain_entries(set, one, &first_for_subdomains);
    if (status == BITSIFT_OK && edit != BS_UNALLOW)
        status = bs_allowlist_insert(&set->allowlist, hash, normal,
                                     edit == BS_ALLOW ? BS_FROM_USER : BS_FROM_BLOCKLIST);
    else if (status == BITSIFT_OK)
        status = bs_allowlist_remove(&set->allowlist, hash, &normal);
    if (status < 0 && first_for_subdomains == 0)
        bs_unnote_subdomain_entries(set);
    bs_hasher_release(&hasher);
    return status;
}

static bitsift_status edit_under_lock(bitsift_set *set, bitsift_key key,
                                      enum bs_allowlist_edit edit) {
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = bs_edit_allowlist(set, key, edit,
                                   edit == BS_UNALLOW ? BITSIFT_TO_UNALLOW : BITSIFT_TO_ALLOW);
    return bs_end(&access, status);
}

bitsift_status bitsift_allow(bitsift_set *set, const void *key, size_t size) {
    return edit_under_lock(set, (bitsift_key){key, size}, BS_ALLOW);
}

bitsift_status bitsift_allow_exception(bitsift_set *set, const void *key, size_t size) {
    return edit_under_lock(set, (bitsift_key){key, size}, BS_ALLOW_EXCEPTION);
}

bitsift_status bitsift_unallow(bitsift_set *set, const void *key, size_t size) {
    return edit_under_lock(set, (bitsift_key){key, size}, BS_UNALLOW);
}

struct listing {
    bitsift_status (*visit)(void *context, bitsift_key key);
    void *context;
    bool has_exceptions;
    bitsift_key_kind kind;
};

static bitsift_status list_entry(void *context, const struct bs_allowed *entry) {
    const struct listing *listing = context;
    if (entry->origin == BS_FROM_BLOCKLIST && !listing->has_exceptions)
        return BITSIFT_OK;
    char room[BITSIFT_NAME_ROOM];
    bitsift_key key = bs_allowed_key(entry);
    if (bs_is_blocklist_kind(listing->kind))
        key = bs_spell_out(listing->kind, key, room);
    return listing->visit(listing->context, key);
}

static bitsift_status list(const bitsift_set *set, struct listing listing) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    listing.kind = set->options.keys;
    if (status == BITSIFT_OK)
        status = bs_allowlist_visit(&set->allowlist, list_entry, &listing);
    return bs_end(&access, status);
}

bitsift_status bitsift_list_allowed(const bitsift_set *set,
                                    bitsift_status (*visit)(void *context, bitsift_key key),
                                    void *context) {
    return list(set, (struct listing){visit, context, .has_exceptions = true});
}

bitsift_status bitsift_list_allowed_by_user(const bitsift_set *set,
                                            bitsift_status (*visit)(void *context, bitsift_key key),
                                            void *context) {
    return list(set, (struct listing){visit, context, .has_exceptions = false});
}
