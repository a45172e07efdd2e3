/* Making, copying and releasing a table. */
#include "structures/table/table.h"

#include "base/status.h"
#include "structures/options.h"

void bs_table_choose_open_stage(struct bs_table *table) {
    table->open_stage = table->row.length - 1;
    for (size_t i = 0; i < table->row.length; i++)
        if (bs_stage_room(&table->row.stages[i]))
            table->open_stage = i;
}

struct bs_total bs_table_total(const struct bs_table *table) {
    struct bs_total total = bs_row_total(&table->row);
    total.annex_bytes = bs_annex_bytes(&table->annex);
    return total;
}

bitsift_status bs_table_create_blank(const bitsift_options *options, void **contents) {
    return bs_row_create(options, sizeof(struct bs_table), contents);
}

static bitsift_status create_empty(const bitsift_options *options, const struct bs_shape *shape,
                                   void **contents) {
    BS_TRY(bs_table_create_blank(options, contents));
    struct bs_table *table = *contents;
    BS_TRY(bs_dense_init(&table->annex.records, options->allocator, BS_LEAST_ANNEX_BYTES, NULL));
    return bs_row_append(&table->row, shape);
}

bitsift_status bs_table_create(bitsift_options *options, void **contents) {
    struct bs_shape shape;
    BS_TRY(bs_plan_first_table_stage(options, &shape));
    return create_empty(options, &shape, contents);
}

bitsift_status bs_table_copy(const void *original, const bitsift_options *options,
                             void **contents) {
    const struct bs_table *table = original;
    BS_TRY(bs_table_create_blank(options, contents));
    struct bs_table *copy = *contents;
    uint64_t annex_bytes = bs_annex_bytes(&table->annex);
    BS_TRY(bs_dense_init(&copy->annex.records, options->allocator, annex_bytes, NULL));
    memcpy(copy->annex.records.words, table->annex.records.words, annex_bytes);
    copy->annex.count = table->annex.count;
    copy->repeats = table->repeats;
    BS_TRY(bs_row_append_copies(&copy->row, table->row.stages, table->row.length));
    bs_table_choose_open_stage(copy);
    return BITSIFT_OK;
}

void bs_table_release(void *contents) {
    struct bs_table *table = contents;
    if (table->annex.records.allocator)
        bs_dense_release(&table->annex.records);
    bs_row_release(table);
}

void bs_table_replace(struct bs_table *table, struct bs_table *successor) {
    struct bs_table old = *table;
    *table = *successor;
    table->annex.records.region.is_reshaped = true;
    *successor = old;
    bs_table_release(successor);
}

/* The first stage is planned again, as a merge may have lowered its capacity. */
bitsift_status bs_table_clear(void *contents) {
    struct bs_table *table = contents;
    bitsift_options options = *table->row.options;
    options.flags |= BS_KEEP_SEED; /* other threads may be hashing with the seed */
    struct bs_shape shape;
    BS_TRY(bs_plan_first_table_stage(&options, &shape));
    void *empty = NULL;
    bitsift_status status = create_empty(table->row.options, &shape, &empty);
    if (status == BITSIFT_OK)
        bs_table_replace(table, empty);
    else if (empty)
        bs_table_release(empty);
    return status;
}

struct bs_region *bs_table_region(const void *contents, size_t index) {
    struct bs_table *table = (struct bs_table *)contents;
    if (index == 0)
        return table->row.length ? &table->annex.records.region : NULL;
    return bs_row_region(table, index - BS_FIRST_TABLE_STAGE);
}
