/* Taking keys through the stages of a filter.
 *
 * A key is in the filter if any stage has all its bits. So the keys of a bundle are sifted: each
 * stage in turn takes out those that it has, and only the rest go on to the next. A lookup answers
 * "no" for what is left at the end. An add puts what is left into the newest stage. */
#include "structures/bloom/filter.h"

#include "base/status.h"

#include <string.h>

/* The keys of a bundle that no stage has had so far, in order. */
struct remainder {
    const struct bs_kernel *kernel;
    size_t first, end;
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    uint16_t positions[BS_BUNDLE_KEYS]; /* in the bundle */
    /* The whole bundle's hashes by each seed, or NULL where there is only the filter's own. */
    const bitsift_hash *unseeded, *seeded;
};

static void use_seed_of(const struct bs_stage *stage, struct remainder *keys) {
    const bitsift_hash *hashes = stage->shape.seed ? keys->seeded : keys->unseeded;
    if (!hashes)
        return;
    for (size_t i = keys->first; i < keys->end; i++)
        keys->hashes[i] = hashes[keys->positions[i]];
}

static struct bs_bundle leading(const struct remainder *keys, size_t count) {
    return (struct bs_bundle){.kernel = keys->kernel,
                              .keys = {BS_HASH_ITEMS, keys->hashes + keys->first, count}};
}

static bitsift_status begin_sifting(struct bs_stage *stage, struct bs_bundle *bundle,
                                    struct remainder *keys) {
    uint8_t absent[BS_BUNDLE_KEYS];
    BS_TRY(bs_stage_test(stage, bundle, absent));
    const bitsift_hash *hashes = bs_bundle_hashes(bundle);
    size_t kept = 0;
    for (size_t i = 0; i < bundle->keys.count; i++) {
        keys->hashes[kept] = hashes[i];
        keys->positions[kept] = (uint16_t)i;
        kept += absent[i];
    }
    keys->kernel = bundle->kernel;
    keys->first = 0;
    keys->end = kept;
    keys->unseeded = keys->seeded = NULL;
    return BITSIFT_OK;
}

static void begin_with_both_seeds(const struct bs_filter *filter, struct bs_bundle *bundle,
                                  struct remainder *keys) {
    const bitsift_hash *own = bs_bundle_hashes(bundle);
    for (size_t i = 0; i < bundle->keys.count; i++)
        keys->positions[i] = (uint16_t)i;
    keys->kernel = bundle->kernel;
    keys->first = 0;
    keys->end = bundle->keys.count;
    keys->unseeded = filter->row.options->seed ? bundle->other_hashes : own;
    keys->seeded = filter->row.options->seed ? own : bundle->other_hashes;
}

static bitsift_status sift(struct bs_stage *stage, struct remainder *keys) {
    use_seed_of(stage, keys);
    size_t first = keys->first, count = keys->end - first, kept = 0;
    struct bs_bundle bundle = leading(keys, count);
    uint8_t absent[BS_BUNDLE_KEYS];
    BS_TRY(bs_stage_test(stage, &bundle, absent));
    for (size_t i = 0; i < count; i++) {
        keys->hashes[kept] = keys->hashes[first + i];
        keys->positions[kept] = keys->positions[first + i];
        kept += absent[i];
    }
    keys->first = 0;
    keys->end = kept;
    return BITSIFT_OK;
}

/* Sifts through the oldest `stages` stages. The newest of them goes first: it is the largest, and
 * so the likeliest to have a key. */
static bitsift_status sift_stages(const struct bs_filter *filter, size_t stages,
                                  struct bs_bundle *bundle, struct remainder *keys) {
    if (bundle->other_hashes) {
        begin_with_both_seeds(filter, bundle, keys);
    } else if (bs_filter_has_two_seeds(filter)) {
        return BITSIFT_ERROR_UNSUPPORTED;
    } else {
        BS_TRY(begin_sifting(&filter->row.stages[stages - 1], bundle, keys));
        stages--;
    }
    for (; stages > 0 && keys->end > 0; stages--)
        BS_TRY(sift(&filter->row.stages[stages - 1], keys));
    return BITSIFT_OK;
}

bitsift_status bs_filter_test(const void *contents, struct bs_bundle *bundle, uint8_t *found) {
    const struct bs_filter *filter = contents;
    size_t count = bundle->keys.count;
    if (filter->row.length == 1) {
        BS_TRY(bs_stage_test(filter->row.stages, bundle, found));
        for (size_t i = 0; i < count; i++)
            found[i] ^= 1;
        return BITSIFT_OK;
    }
    struct remainder keys;
    BS_TRY(sift_stages(filter, filter->row.length, bundle, &keys));
    memset(found, 1, count);
    for (size_t i = 0; i < keys.end; i++)
        found[keys.positions[i]] = 0;
    return BITSIFT_OK;
}

static bitsift_status grow(struct bs_filter *filter, const struct remainder *keys) {
    struct bs_total total = bs_row_total(&filter->row);
    struct bs_shape next;
    BS_TRY(bs_plan_if_allowed(filter->layout->plan_next_stage, filter->row.options, &total, &next));
    if (next.seed != filter->row.options->seed && !keys->seeded)
        return BITSIFT_ERROR_UNSUPPORTED;
    return bs_row_append(&filter->row, &next);
}

/* Says how many of the keys the newest stage may be given. Growth comes exactly at the first new
 * key past the capacity, so the bits do not depend on how the keys were split into batches. */
static bitsift_status make_room(struct bs_filter *filter, struct remainder *keys, size_t *count) {
    bool may_overfill = filter->row.options->flags & BITSIFT_OVERFILL;
    bool is_overfilled = bs_newest_stage(filter)->count > bs_newest_stage(filter)->shape.capacity;
    *count = keys->end - keys->first;
    if (bs_stage_room(bs_newest_stage(filter)) >= *count || (may_overfill && is_overfilled))
        return BITSIFT_OK;
    /* Not all may fit. Keys that the stage has already need no room, so they go first. */
    BS_TRY(sift(bs_newest_stage(filter), keys));
    *count = keys->end;
    if (*count && !bs_stage_room(bs_newest_stage(filter))) {
        bitsift_status status = is_overfilled ? BITSIFT_ERROR_FULL : grow(filter, keys);
        if (status == BITSIFT_ERROR_FULL && may_overfill)
            return BITSIFT_OK;
        BS_TRY(status);
    }
    *count = bs_min(*count, bs_stage_room(bs_newest_stage(filter)));
    return BITSIFT_OK;
}

static bitsift_status add_remainder(struct bs_filter *filter, struct remainder *keys,
                                    uint8_t *is_new) {
    while (keys->first < keys->end) {
        size_t count;
        uint8_t absent[BS_BUNDLE_KEYS];
        BS_TRY(make_room(filter, keys, &count));
        use_seed_of(bs_newest_stage(filter), keys);
        struct bs_bundle bundle = leading(keys, count);
        BS_TRY(bs_stage_add(bs_newest_stage(filter), &bundle, absent));
        for (size_t i = 0; i < count; i++)
            is_new[keys->positions[keys->first + i]] = absent[i];
        keys->first += count;
    }
    return BITSIFT_OK;
}

bitsift_status bs_filter_add(void *contents, struct bs_bundle *bundle, uint8_t *is_new,
                             size_t *done) {
    struct bs_filter *filter = contents;
    size_t count = bundle->keys.count;
    *done = 0;
    if (filter->row.length == 1 && bs_stage_room(filter->row.stages) >= count) {
        BS_TRY(bs_stage_add(filter->row.stages, bundle, is_new));
        *done = count;
        return BITSIFT_OK;
    }
    struct remainder keys;
    /* Adding to the newest stage tests it too, so it is sifted only if there is no other. */
    BS_TRY(sift_stages(filter, bs_max(filter->row.length - 1, 1), bundle, &keys));
    memset(is_new, 0, count);
    bitsift_status status = add_remainder(filter, &keys, is_new);
    *done = status < 0 ? keys.positions[keys.first] : count;
    return status;
}
