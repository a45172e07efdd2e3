/* The union of two sets. */
#include "bloom/merge.h"

#include "base/status.h"
#include "set/hasher.h"

/* NULL if the two can merge as far as their keys' hashes go. */
static const char *hashing_difference(const bitsift_options *a, const bitsift_options *b) {
    if (a->structure != b->structure)
        return "the sets differ in structure or layout; create them with the same options";
    if (a->keys != b->keys)
        return "the sets differ in key kind; create them with the same options";
    if (a->seed != b->seed && !(bs_may_mix_seeds(a) && bs_may_mix_seeds(b)))
        return "the sets differ in seed; create them with the same options";
    if (a->funnel != b->funnel &&
        (a->funnel > BITSIFT_FUNNEL_BYTES || b->funnel > BITSIFT_FUNNEL_BYTES))
        return "the sets differ in funnel; create them with the same options";
    return NULL;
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
        struct bs_keys one = {BS_FROM_BYTES, &key, 1};
        uint8_t found;
        bitsift_hash hash;
        BS_TRY(bs_look_up(other, one, &found));
        BS_TRY(bs_hash_item(hasher, one, 0, &hash, NULL));
        if (!found)
            BS_TRY(bs_allowlist_insert(kept, hash, key));
    }
    return BITSIFT_OK;
}

static bitsift_status merge_filters(bitsift_set *set, const bitsift_set *other,
                                    struct bs_hasher *hasher, struct bs_allowlist *spare) {
    BS_TRY(bs_filter_load(&set->filter));
    BS_TRY(keep_undisputed(set, other, hasher, spare));
    BS_TRY(keep_undisputed(other, set, hasher, spare));
    if (set->options.imitated_version)
        BS_TRY(bs_filter_merge_as_0_1(&set->filter, &other->filter));
    else
        BS_TRY(bs_filter_merge(&set->filter, &other->filter));
    set->is_reshaped = true;
    struct bs_allowlist old = set->allowlist;
    set->allowlist = *spare;
    *spare = old;
    return BITSIFT_OK;
}

static bitsift_status merge(bitsift_set *set, const bitsift_set *other) {
    if (hashing_difference(&set->options, &other->options))
        return BITSIFT_ERROR_MISMATCH;
    if (set->bitmap)
        return bitsift_bitmap_combine(set->bitmap, BITSIFT_OR, other->bitmap, NULL);
    struct bs_allowlist spare = {.allocator = &set->allocator, .changed = true};
    struct bs_hasher hasher;
    bs_hasher_init(&hasher, set);
    bitsift_status status = merge_filters(set, other, &hasher, &spare);
    bs_hasher_release(&hasher);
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

static bool has_old_stages(const bitsift_set *set) {
    return bs_filter_total(&set->filter).old_stages > 0;
}

#define WAY_TO_MERGE                                                                               \
    "add the keys from their list, or create all the sets with one capacity, large enough for "    \
    "the keys of all"

static const char *obstacle(const bitsift_set *set, const bitsift_set *other) {
    static const char *const phrases[] = {
        [BS_RATE] = "the union would pass the first set's error rate; " WAY_TO_MERGE,
        [BS_FIXED_SIZE] = "the first set may not grow, and the other differs in size or has more "
                          "keys than fit; " WAY_TO_MERGE,
        [BS_MEMORY_CAP] = "the union would pass the first set's memory cap; merge both into a set "
                          "without a cap, or add the keys from their list",
        [BS_STAGE_LIMIT] = "the union would pass the limit of 64 stages; rebuild the first set, "
                           "and then " WAY_TO_MERGE,
    };
    const char *difference = hashing_difference(&set->options, &other->options);
    if (difference || set->bitmap)
        return difference;
    enum bs_obstacle found = bs_merge_obstacle(&set->filter, &other->filter);
    if (found == BS_RATE && has_old_stages(set) != has_old_stages(other))
        return "the union would pass the first set's error rate, and stages that 0.1 made cannot "
               "share their bits with new ones; rebuild the older set, or add the keys from their "
               "list";
    return phrases[found];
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
