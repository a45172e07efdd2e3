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
 * Each segment of the newest stage is a round, and a part is a run of its cache lines. A key is new
 * if it had a clear bit in any segment. */

_Static_assert((int)BS_MAX_ROUNDS >= (int)BS_MAX_SEGMENTS,
               "a relay needs a round for each segment");

static uint64_t begin_batch(const void *filter, struct bs_relayed *batch) {
    batch->memory = &bs_newest_stage(filter)->bits;
    batch->rounds = bs_newest_stage(filter)->shape.geometry.segments;
    return bs_stage_room(bs_newest_stage(filter));
}

static bool screen(const void *contents, struct bs_relayed *batch, uint8_t *is_settled) {
    struct bs_filter older = *(const struct bs_filter *)contents;
    if (--older.stage_count == 0)
        return false;
    for (size_t at = 0; at < batch->count; at += BS_BUNDLE_KEYS) {
        size_t size = bs_min(batch->count - at, BS_BUNDLE_KEYS);
        struct bs_bundle bundle = {.kernel = older.kernel,
                                   .keys = {BS_HASH_ITEMS, batch->hashes + at, size}};
        /* A plain set is loaded, so this cannot fail. */
        bs_filter_test(&older, &bundle, is_settled + at);
    }
    return true;
}

static void route(const void *filter, const struct bs_relayed *batch, unsigned part_count,
                  uint8_t *parts) {
    const struct bs_grid grid = bs_grid_of(bs_newest_stage(filter)->shape.geometry);
    const uint64_t scale = bs_part_scale(part_count, grid.segment_length);
    const unsigned segment = batch->round;
    const bitsift_hash *hashes = batch->hashes;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        struct bs_place place = bs_place_in(&grid, segment, bs_spread(hashes[i], grid.salt));
        parts[i] = bs_part_of(place.cache_line, scale);
    }
}

static void add_to_part(const void *contents, const struct bs_relayed *batch, bitsift_hash *hashes,
                        size_t count, uint8_t *answers) {
    const struct bs_filter *filter = contents;
    const struct bs_stage *stage = bs_newest_stage(filter);
    filter->kernel->add_keys(&(struct bs_sweep){.words = stage->bits.words,
                                                .grid = bs_grid_of(stage->shape.geometry),
                                                .first_segment = batch->round,
                                                .segments = 1,
                                                .keys = {BS_HASH_ITEMS, hashes, count},
                                                .answers = answers});
}

static bitsift_status end_batch(void *contents, struct bs_relayed *batch) {
    struct bs_filter *filter = contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    stage->count += filter->kernel->count_bytes(batch->answers, batch->count, 1);
    if (bs_dense_wants_changes(&stage->bits))
        bs_blocked_layout.note_changes(stage, batch->hashes, batch->count, batch->answers);
    return BITSIFT_OK;
}

const struct bs_plain_calls bs_blocked_plain_calls = {
    .open_shortcut = open_shortcut,
    .add_hash = add_hash,
    .has_hash = has_hash,
    .begin_batch = begin_batch,
    .screen = screen,
    .route = route,
    .add_to_part = add_to_part,
    .end_batch = end_batch,
};
