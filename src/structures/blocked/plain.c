/* The faster ways into a loaded blocked filter: for one key, and for the batches of a relay. */
#include "structures/blocked/blocked.h"

#include "structures/blocked/sweep.h"
#include "structures/bloom/filter.h"

/* ---- One key ---- */

/* A key that needs a new stage, or whose pages must be marked as changed, goes the long way. */
static uint64_t quick_capacity(const struct bs_stage *stage) {
    return bs_dense_wants_changes(&stage->bits) ? 0 : stage->shape.capacity;
}

static const struct bs_one_key_calls *open_shortcut(void *contents, struct bs_lone_stage *lone) {
    struct bs_filter *filter = contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    const struct bs_geometry *geometry = &stage->shape.geometry;
    if (filter->row.length != 1 || geometry->placement != BS_PRESENT_PLACEMENT)
        return NULL;
    uint64_t seed = filter->row.options->seed;
    uint64_t state_of_zero = bs_state_for(bs_hash_int(0, seed), geometry->salt, 0);
    *lone = (struct bs_lone_stage){
        .words = stage->bits.words,
        .second_words = stage->bits.words + geometry->segment_length * BS_LANES,
        .segment_length = geometry->segment_length,
        .position_bits = BS_POSITION_BITS,
        .factors = BS_DRAW_FACTORS,
        .int_factor = bs_state_for(bs_hash_int(1, seed), geometry->salt, 0) - state_of_zero,
        .state_of_zero = state_of_zero,
        .int_step = bs_state_for(bs_hash_int(0, seed), geometry->salt, 1) - state_of_zero,
        .salt = geometry->salt,
        .seed = seed,
        .three_piece_sizes = seed ? 0 : 2 * BS_HASH_PIECE_BYTES + 1,
        .segments = geometry->segments,
        .count = &stage->count,
        .capacity = quick_capacity(stage)};
    for (unsigned turn = 0; turn < BS_LANES; turn++)
        lone->closed_lanes[turn] = bs_closed_lanes(geometry->lanes, turn);
    return filter->row.kernel->one_key_calls(geometry);
}

/* Says whether the key had a clear bit. */
BS_INLINE bool visit_stage(const struct bs_filter *filter, const struct bs_stage *stage,
                           bitsift_hash hash, bool add) {
    const struct bs_kernel *kernel = filter->row.kernel;
    const struct bs_geometry *geometry = &stage->shape.geometry;
    if (geometry->placement != BS_PRESENT_PLACEMENT)
        return bs_visit_by_hash(kernel, stage, hash, add);
    return add ? kernel->add_key(stage->bits.words, geometry, hash)
               : !kernel->has_key(stage->bits.words, geometry, hash);
}

/* Asks the oldest `stages` stages, the newest of them first. */
BS_INLINE bool stages_have(const struct bs_filter *filter, size_t stages, bitsift_hash hash) {
    for (; stages > 0; stages--)
        if (!visit_stage(filter, &filter->row.stages[stages - 1], hash, false))
            return true;
    return false;
}

static bitsift_status has_hash(const void *contents, bitsift_hash hash) {
    const struct bs_filter *filter = contents;
    return stages_have(filter, filter->row.length, hash);
}

static bitsift_status add_hash(void *contents, bitsift_hash hash) {
    struct bs_filter *filter = contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    if (stage->count >= quick_capacity(stage))
        return BITSIFT_ERROR_UNSUPPORTED;
    if (stages_have(filter, filter->row.length - 1, hash))
        return BITSIFT_NO;
    bool is_new = visit_stage(filter, stage, hash, true);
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
    if (--older.row.length == 0)
        return false;
    for (size_t at = 0; at < batch->count; at += BS_BUNDLE_KEYS) {
        size_t size = bs_min(batch->count - at, BS_BUNDLE_KEYS);
        struct bs_bundle bundle = {.kernel = older.row.kernel,
                                   .keys = {BS_HASH_ITEMS, batch->hashes + at, size}};
        /* A plain set is loaded, so this cannot fail. */
        bs_filter_test(&older, &bundle, is_settled + at);
    }
    return true;
}

static void route(const void *filter, const struct bs_relayed *batch, unsigned part_count,
                  uint8_t *parts) {
    const struct bs_geometry geometry = bs_newest_stage(filter)->shape.geometry;
    const uint64_t scale = bs_part_scale(part_count, geometry.segment_length);
    const unsigned segment = batch->round;
    const bitsift_hash *hashes = batch->hashes;
    for (size_t i = 0, count = batch->count; i < count; i++)
        parts[i] = bs_part_of(bs_place_in(&geometry, hashes[i], segment).cache_line, scale);
}

static void add_to_part(const void *contents, const struct bs_relayed *batch, bitsift_hash *hashes,
                        size_t count, uint8_t *answers) {
    const struct bs_filter *filter = contents;
    struct bs_bundle keys = {.kernel = filter->row.kernel, .keys = {BS_HASH_ITEMS, hashes, count}};
    bs_sweep_stage(bs_newest_stage(filter), &keys, batch->round, batch->round + 1, true, answers);
}

static bitsift_status end_batch(void *contents, struct bs_relayed *batch) {
    struct bs_filter *filter = contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    stage->count += filter->row.kernel->count_bytes(batch->answers, batch->count, 1);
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
