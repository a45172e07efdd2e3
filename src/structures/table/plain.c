/* The faster ways into a loaded table: for one key, and for the batches of a relay. */
#include "structures/table/table.h"

/* ---- One key ---- */

static bitsift_status has_hash(const void *contents, bitsift_hash hash) {
    const struct bs_table *table = contents;
    bitsift_hash mixed = bs_mix(hash, table->row.salt);
    for (size_t stage = table->row.length; stage-- > 0;) {
        enum bs_table_answer answer = bs_find_in_stage(table, &table->row.stages[stage], mixed);
        if (answer == BS_FOUND || (answer == BS_ASK_ANNEX && bs_is_spilled(table, stage, mixed)))
            return BITSIFT_YES;
    }
    return BITSIFT_NO;
}

static bitsift_status add_hash(void *contents, bitsift_hash hash) {
    struct bs_table *table = contents;
    struct bs_stage *stage = bs_open_stage(table);
    if (!bs_stage_room(stage) || (table->row.length > 1 && has_hash(table, hash)))
        return BITSIFT_ERROR_UNSUPPORTED;
    uint64_t before = stage->count;
    bitsift_status status =
        bs_table_put(table, table->open_stage, bs_mix(hash, table->row.salt), 1);
    return status < 0 ? status : stage->count > before;
}

/* ---- A relay ----
 *
 * A part is a run of whole pages of the open stage, so no fingerprint ever moves to another. */

static uint64_t begin_batch(const void *contents, struct bs_relayed *batch) {
    const struct bs_table *table = contents;
    /* Under a cap the annex can be full, and a batch that has been let in must not fail so. */
    if (table->row.options->max_bytes && (!batch->only_new || table->annex.count))
        return 0;
    /* The other stages are asked without a turn, which would not do for the annex. */
    for (size_t i = 0; i < table->row.length; i++)
        if (i != table->open_stage && table->row.stages[i].has_spilled)
            return 0;
    batch->memory = &bs_open_stage(table)->bits;
    batch->rounds = 1;
    batch->is_crowded = bs_is_crowded(bs_open_stage(table));
    return bs_stage_room(bs_open_stage(table));
}

static bool screen(const void *contents, struct bs_relayed *batch, uint8_t *is_settled) {
    const struct bs_table *table = contents;
    struct bs_table_keys all = {.given = {BS_HASH_ITEMS, batch->hashes, batch->count},
                                .mixed = batch->hashes};
    bs_table_mix(table, &all);
    if (table->row.length == 1)
        return false;
    for (size_t at = 0; at < batch->count; at += BS_BUNDLE_KEYS) {
        size_t count = bs_min(batch->count - at, BS_BUNDLE_KEYS);
        struct bs_table_keys keys = bs_mixed_keys(batch->hashes + at, count);
        bs_find_holders(table, table->open_stage, &keys, batch->answers + at);
    }
    uint8_t *answers = batch->answers;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint8_t holder = answers[i];
        is_settled[i] = holder != BS_ABSENT;
        answers[i] = holder == BS_ABSENT ? 0 : holder;
    }
    return true;
}

static void route(const void *contents, const struct bs_relayed *batch, unsigned part_count,
                  uint8_t *parts) {
    const struct bs_slot_geometry geometry = bs_open_stage(contents)->shape.slotted;
    uint64_t scale = bs_part_scale(part_count, bs_divide_up(geometry.lines, BS_PAGE_CACHE_LINES));
    const bitsift_hash *mixed = batch->hashes;
    for (size_t i = 0, count = batch->count; i < count; i++)
        parts[i] = bs_part_of(bs_home_line(&geometry, mixed[i]) / BS_PAGE_CACHE_LINES, scale);
}

static void add_to_part(const void *contents, const struct bs_relayed *batch, bitsift_hash *mixed,
                        size_t count, uint8_t *answers) {
    const struct bs_table *table = contents;
    const struct bs_stage *stage = bs_open_stage(table);
    table->row.kernel->add_to_table(&(struct bs_table_sweep){.words = stage->bits.words,
                                                             .geometry = &stage->shape.slotted,
                                                             .is_crowded = batch->is_crowded,
                                                             .keys.count = count,
                                                             .is_mixed = true,
                                                             .mixed = mixed,
                                                             .answers = answers});
}

static bitsift_status end_batch(void *table, struct bs_relayed *batch) {
    size_t done;
    return bs_table_account(table, batch->hashes, batch->count, batch->only_new, batch->answers,
                            &done);
}

const struct bs_plain_calls bs_table_plain_calls = {
    .add_hash = add_hash,
    .has_hash = has_hash,
    .begin_batch = begin_batch,
    .screen = screen,
    .route = route,
    .add_to_part = add_to_part,
    .end_batch = end_batch,
};
