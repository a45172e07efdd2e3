/* The union of two sets. */
#include "set/set.h"

#include "base/status.h"

static bool hash_alike(const bitsift_options *a, const bitsift_options *b) {
    return a->structure == b->structure && a->keys == b->keys && a->seed == b->seed &&
           (a->funnel == b->funnel ||
            (a->funnel <= BITSIFT_FUNNEL_BYTES && b->funnel <= BITSIFT_FUNNEL_BYTES));
}

/* Keeps those of the owner's entries to which the other set does not answer yes. */
static bitsift_status keep_undisputed(const bitsift_set *owner, const bitsift_set *other,
                                      struct bs_allowlist *kept) {
    for (size_t i = 0; i < owner->allowlist.slot_count; i++) {
        const struct bs_allowed *entry = owner->allowlist.slots[i];
        if (!entry)
            continue;
        bitsift_key key = bs_allowed_key(entry);
        uint8_t found;
        BS_TRY(bs_look_up(other, (struct bs_keys){BS_FROM_BYTES, &key, 1}, &found));
        if (!found)
            BS_TRY(bs_allowlist_insert(kept, entry->hash, key));
    }
    return BITSIFT_OK;
}

static bitsift_status merge_filters(bitsift_set *set, const bitsift_set *other,
                                    struct bs_allowlist *spare) {
    BS_TRY(bs_filter_load(&set->filter));
    BS_TRY(keep_undisputed(set, other, spare));
    BS_TRY(keep_undisputed(other, set, spare));
    BS_TRY(bs_filter_merge(&set->filter, &other->filter));
    set->is_reshaped = true;
    struct bs_allowlist old = set->allowlist;
    set->allowlist = *spare;
    *spare = old;
    return BITSIFT_OK;
}

static bitsift_status merge(bitsift_set *set, const bitsift_set *other) {
    if (!hash_alike(&set->options, &other->options))
        return BITSIFT_ERROR_MISMATCH;
    if (set->bitmap)
        return bitsift_bitmap_combine(set->bitmap, BITSIFT_OR, other->bitmap, NULL);
    struct bs_allowlist spare = {.allocator = &set->allocator, .changed = true};
    bitsift_status status = merge_filters(set, other, &spare);
    bs_allowlist_clear(&spare);
    return status;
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
    bitsift_status status = writable < 0 ? writable : readable < 0 ? readable : merge(set, other);
    return bs_end(&writing, bs_end(&reading, status));
}
