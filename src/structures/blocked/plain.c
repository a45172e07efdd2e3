/* The faster ways into a loaded blocked filter: for one key, and for the batches of a relay. */
#include "structures/blocked/blocked.h"

#include "structures/bloom/filter.h"

/* ---- One key ---- */

/* A key that needs a new stage, or whose pages must be marked as changed, goes the long way. */
static uint64_t quick_capacity(const struct bs_stage *stage) {
    return bs_dense_wants_changes(&stage->bits) ? 0 : stage->shape.capacity;
}

static bool open_shortcut(void *contents, struct bs_shortcut *shortcut) {
    struct bs_filter *filter = contents;
    if (filter->stage_count != 1)
        return false;
    struct bs_stage *stage = bs_newest_stage(filter);
    size_t variant = bs_min(stage->shape.geometry.segments, BS_ONE_KEY_VARIANTS) - 1;
    shortcut->stage = (struct bs_lone_stage){.words = stage->bits.words,
                                             .grid = bs_grid_of(stage->shape.geometry),
                                             .seed = filter->options->seed,
                                             .count = &stage->count};
    shortcut->calls = filter->kernel->one_key[variant];
    shortcut->capacity = quick_capacity(stage);
    return true;
}

/* Asks the oldest `stages` stages, the newest of them first. */
BS_INLINE bool stages_have(const struct bs_filter *filter, size_t stages, bitsift_hash hash) {
    for (; stages > 0; stages--) {
        const struct bs_stage *stage = &filter->stages[stages - 1];
        if (filter->kernel->has_key(stage->bits.words, &stage->shape.geometry, hash))
            return true;
    }
    return false;
}

static bitsift_status has_hash(const void *contents, bitsift_hash hash) {
    const struct bs_filter *filter = contents;
    return stages_have(filter, filter->stage_count, hash);
}

static bitsift_status add_hash(void *contents, bitsift_hash hash) {
    struct bs_filter *filter = contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    if (stage->count >= quick_capacity(stage))
        return BITSIFT_ERROR_UNSUPPORTED;
    if (stages_have(filter, filter->stage_count - 1, hash))
        return BITSIFT_NO;
    bool is_new = filter->kernel->add_key(stage->bits.words, &stage->shape.geometry, hash);
    stage->count += is_new;
    return is_new;
}

/* ---- A relay ----
 *
 * The first leg is the older stages, if there are any. Each segment of the newest stage is a
 * further leg. A key is new if it had a clear bit in any segment. */

_Static_assert(BS_MAX_LEGS >= 1 + BS_MAX_SEGMENTS, "a relay needs a lock for each leg");

enum { SWEEP_KEYS = 4096 };

static unsigned first_segment_leg(const struct bs_filter *filter) {
    return filter->stage_count > 1 ? 1 : 0;
}

static unsigned leg_count(const void *filter) {
    return first_segment_leg(filter) + bs_newest_stage(filter)->shape.geometry.segments;
}

/* A key that an older stage has must not go into the newest one. Taking it out would move the other
 * keys, so it is overwritten with the last key before it that does go in. That is as good: a repeat
 * is never new, and its cache lines are at hand. Such keys at the very start have no stand-in, and
 * are left out by `settled`. */
static void pass_older_stages(const struct bs_filter *filter, struct bs_relayed *batch) {
    struct bs_filter older = *filter;
    older.stage_count--;
    bitsift_hash *hashes = batch->hashes;
    size_t stand_in = 0;
    for (size_t at = 0; at < batch->count; at += BS_BUNDLE_KEYS) {
        uint8_t found[BS_BUNDLE_KEYS];
        size_t size = bs_min(batch->count - at, BS_BUNDLE_KEYS);
        struct bs_bundle bundle = {.kernel = filter->kernel,
                                   .keys = {BS_HASH_ITEMS, hashes + at, size}};
        bs_filter_test(&older, &bundle, found); /* cannot fail, as a plain set is loaded */
        for (size_t i = 0; i < size && batch->settled == at + i && found[i]; i++)
            batch->settled++;
        for (size_t i = 0; i < size; i++) {
            stand_in = found[i] ? stand_in : at + i;
            hashes[at + i] = hashes[stand_in];
        }
    }
}

static void add_to_segment(const struct bs_filter *filter, unsigned segment,
                           const struct bs_relayed *batch) {
    const struct bs_stage *stage = bs_newest_stage(filter);
    for (size_t at = batch->settled; at < batch->count; at += SWEEP_KEYS) {
        uint8_t absent[SWEEP_KEYS], *is_new = batch->is_new + at;
        size_t size = bs_min(batch->count - at, SWEEP_KEYS);
        struct bs_sweep sweep = {
            .words = stage->bits.words,
            .grid = bs_grid_of(stage->shape.geometry),
            .first_segment = segment,
            .segments = 1,
            .keys = {BS_HASH_ITEMS, batch->hashes + at, size},
            .answers = absent,
        };
        filter->kernel->add_keys(&sweep);
        for (size_t i = 0; i < size; i++)
            is_new[i] |= absent[i];
    }
}

static void run_leg(const void *filter, unsigned leg, struct bs_relayed *batch) {
    if (leg < first_segment_leg(filter))
        pass_older_stages(filter, batch);
    else
        add_to_segment(filter, leg - first_segment_leg(filter), batch);
}

static uint64_t room(const void *filter) {
    return bs_stage_room(bs_newest_stage(filter));
}

static void count_batch(void *filter, const struct bs_relayed *batch, uint64_t new_keys) {
    struct bs_stage *stage = bs_newest_stage(filter);
    stage->count += new_keys;
    if (bs_dense_wants_changes(&stage->bits))
        bs_blocked_layout.note_changes(stage, batch->hashes, batch->count, batch->is_new);
}

const struct bs_plain_calls bs_blocked_plain_calls = {
    .open_shortcut = open_shortcut,
    .add_hash = add_hash,
    .has_hash = has_hash,
    .leg_count = leg_count,
    .run_leg = run_leg,
    .room = room,
    .count_batch = count_batch,
};
