/* The union of two sets. The structure merges the contents, and this file the allowlists. */
#include "set/set.h"

/* A phrase for why the two hash their keys differently, or NULL if they do not. */
static const char *difference(const bitsift_set *set, const bitsift_set *other) {
    if (set->structure->why_no_merge)
        return set->structure->why_no_merge;
    if (other->structure->why_no_merge)
        return other->structure->why_no_merge;
    if (set->structure != other->structure)
        return "the sets differ in structure or layout; create them with the same options";
    if (set->options.keys != other->options.keys)
        return "the sets differ in key kind; create them with the same options";
    if ((set->options.flags ^ other->options.flags) & BITSIFT_KEY_FLAGS)
        return "the sets differ in letter case or URL rules; create them with the same options";
    if (!bs_give_same_features(&set->comparison, &other->comparison) ||
        (bs_compares_texts(&set->options) && set->options.seed != other->options.seed))
        return "the sets compare texts in different ways; create them with the same options";
    if (!set->structure->merge_difference)
        return NULL;
    return set->structure->merge_difference(&set->options, &other->options);
}

/* Keeps those of the owner's entries to which the other set does not answer yes. They are hashed
 * afresh, as the owner's seed may not be the union's. */
static bitsift_status keep_undisputed(const bitsift_set *owner, const bitsift_set *other,
                                      struct bs_hasher *hasher, struct bs_allowlist *kept) {
    for (size_t i = 0; i < owner->allowlist.slot_count; i++) {
        const struct bs_allowed *entry = owner->allowlist.slots[i];
        if (!entry)
            continue;
        bitsift_key key = bs_allowed_key(entry);
        struct bs_keys one = {BS_BYTE_ITEMS, &key, 1};
        uint8_t found;
        bitsift_hash hash;
        BS_TRY(bs_look_up(other, one, &found));
        BS_TRY(bs_hash_item(hasher, one, 0, &hash, NULL));
        if (!found)
            BS_TRY(bs_allowlist_insert(kept, hash, key, entry->origin));
    }
    return BITSIFT_OK;
}

static bitsift_status merge_allowlists(const bitsift_set *set, const bitsift_set *other,
                                       struct bs_allowlist *merged) {
    struct bs_hasher hasher;
    bs_begin_hashing(set, &hasher);
    bitsift_status status = keep_undisputed(set, other, &hasher, merged);
    if (status == BITSIFT_OK)
        status = keep_undisputed(other, set, &hasher, merged);
    bs_hasher_release(&hasher);
    return status;
}

static bitsift_status merge(bitsift_set *set, const bitsift_set *other) {
    if (difference(set, other))
        return BITSIFT_ERROR_MISMATCH;
    BS_TRY(bs_load_regions(set));
    /* The new allowlist and notes are made on the side, so that a failure changes nothing. */
    struct bs_allowlist merged = {.allocator = &set->allocator};
    struct bs_notes notes = {.allocator = &set->allocator, .changed = set->notes.changed};
    bitsift_status status = merge_allowlists(set, other, &merged);
    if (status == BITSIFT_OK)
        status = bs_notes_copy(&other->notes, &notes);
    if (status == BITSIFT_OK)
        status = bs_notes_copy(&set->notes, &notes);
    if (status == BITSIFT_OK)
        status = set->structure->merge(set->contents, other->contents);
    if (status < 0) {
        bs_allowlist_clear(&merged);
        bs_notes_clear(&notes);
        return status;
    }
    merged.changed |= set->allowlist.changed || set->allowlist.count;
    bs_allowlist_clear(&set->allowlist);
    set->allowlist = merged;
    bs_notes_clear(&set->notes);
    set->notes = notes;
    return BITSIFT_OK;
}

bitsift_status bitsift_merge(bitsift_set *set, const bitsift_set *other) {
    if (set == other)
        return BITSIFT_OK;
    struct bs_access writing, reading;
    bitsift_status writable, readable;
    /* Locks go in address order, so that merges in opposite directions cannot deadlock. */
    if ((uintptr_t)set < (uintptr_t)other) {
        writable = bs_begin_write(set, &writing);
        readable = bs_begin_scan(other, &reading);
    } else {
        readable = bs_begin_scan(other, &reading);
        writable = bs_begin_write(set, &writing);
    }
    bitsift_status status = writable < 0 ? writable : readable;
    if (status == BITSIFT_OK)
        status = merge(set, other);
    return bs_end(&writing, bs_end(&reading, status));
}

static const char *obstacle(const bitsift_set *set, const bitsift_set *other) {
    const char *phrase = difference(set, other);
    if (phrase || !set->structure->merge_obstacle)
        return phrase;
    return set->structure->merge_obstacle(set->contents, other->contents);
}

const char *bitsift_merge_obstacle(const bitsift_set *set, const bitsift_set *other) {
    if (set == other)
        return NULL;
    bool is_first = (uintptr_t)set < (uintptr_t)other;
    struct bs_access first, second;
    bool can_read = bs_begin_scan(is_first ? set : other, &first) == BITSIFT_OK;
    can_read &= bs_begin_scan(is_first ? other : set, &second) == BITSIFT_OK;
    const char *phrase = can_read ? obstacle(set, other) : NULL;
    bs_end(&first, bs_end(&second, BITSIFT_OK));
    return phrase;
}
