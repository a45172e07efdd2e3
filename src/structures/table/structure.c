/* The table as the contents of a set, and what can be told of it. */
#include "structures/hasher.h"

#include "structures/table/table.h"

static bitsift_status plan(bitsift_options *options, bitsift_info *info) {
    struct bs_shape shape;
    BS_TRY(bs_plan_first_table_stage(options, &shape));
    *info = bs_describe_plan(options, &shape);
    info->lines = 1;
    info->fingerprint_bits = shape.slotted.fingerprint_bits;
    info->bytes += BS_LEAST_ANNEX_BYTES;
    info->expected_drops = bs_slotted_drops(&shape);
    return BITSIFT_OK;
}

static uint64_t room(const void *contents, uint64_t wanted) {
    const struct bs_table *table = contents;
    uint64_t present = 0;
    for (size_t i = 0; i < table->row.length; i++)
        present += bs_stage_room(&table->row.stages[i]);
    return bs_room_with_growth(bs_plan_next_table_stage, table->row.options, bs_table_total(table),
                               present, wanted);
}

static void describe(const void *contents, bitsift_info *info) {
    const struct bs_table *table = contents;
    bs_describe_total(bs_table_total(table), info);
    info->lines = 1;
    info->fingerprint_bits = table->row.stages[info->stages - 1].shape.slotted.fingerprint_bits;
    info->repeats = table->repeats;
    info->count = table->repeats;
    for (size_t i = 0; i < table->row.length; i++)
        info->count += table->row.stages[i].count;
}

static void measure(const void *contents, double *fill, double *error_rate) {
    const struct bs_table *table = contents;
    double used = 0, slots = 0;
    *error_rate = 0;
    for (size_t i = 0; i < table->row.length; i++) {
        const struct bs_stage *stage = &table->row.stages[i];
        used += (double)stage->count;
        slots += (double)stage->shape.slotted.lines * stage->shape.slotted.slots;
        *error_rate += (1 - *error_rate) * fmin(bs_table_rate(&stage->shape, stage->count), 1);
    }
    *fill = fmin(used / slots, 1); /* those in the annex take no slot */
}

static const char *merge_difference(const bitsift_options *ours, const bitsift_options *theirs) {
    return ours->seed == theirs->seed
               ? NULL
               : "the sets differ in seed; create them with the same options";
}

const struct bs_structure bs_table_structure = {
    .name = "table",
    .words = {"table", "the table layout", "table"},
    .abilities = BITSIFT_HAS_RATE | BITSIFT_HAS_SEED | BITSIFT_ADDS_STAGES | BITSIFT_REMOVES |
                 BITSIFT_COUNTS_COPIES | BITSIFT_IS_LAYOUT,
    .settle_options = bs_settle_fingerprint_options,
    .check_size = bs_check_filter_size,
    .plan = plan,
    .uses_kernel_hash = true,
    .hash_text = bs_hash_text_by_kernel,
    .hash_integers = bs_hash_integers_by_kernel,
    .create = bs_table_create,
    .create_blank = bs_table_create_blank,
    .copy = bs_table_copy,
    .clear = bs_table_clear,
    .release = bs_table_release,
    .add = bs_table_add,
    .test = bs_table_test,
    .room = room,
    .remove = bs_table_remove,
    .count_copies = bs_table_count_copies,
    .plain = &bs_table_plain_calls,
    .describe = describe,
    .measure = measure,
    .merge_difference = merge_difference,
    .merge = bs_table_merge,
    .merge_obstacle = bs_table_merge_obstacle,
    .region = bs_table_region,
    .descriptors = &bs_table_descriptors,
};
