/* What a file keeps of a table beside its pages. docs/reference/format.md specifies it. */
#include "structures/table/table.h"

#include "base/status.h"

/* The annex has only bytes and a count. */
struct descriptor {
    uint64_t bytes, capacity, count;
    uint32_t slots, flags;
};

enum { HAS_SPILLED = 1 };

struct summary {
    uint64_t repeats;
};

_Static_assert(sizeof(struct descriptor) == 32, "this struct is the bytes of the file");
_Static_assert(sizeof(struct summary) <= BS_SUMMARY_BYTES, "the summary must fit its place");

static void write_descriptors(const void *contents, struct bs_descriptors *descriptors) {
    const struct bs_table *table = contents;
    struct descriptor *stored = descriptors->items;
    struct summary *summary = descriptors->summary;
    summary->repeats = table->repeats;
    stored[0].bytes = bs_annex_bytes(&table->annex);
    stored[0].count = table->annex.count;
    for (size_t i = 0; i < table->row.length; i++) {
        const struct bs_stage *stage = &table->row.stages[i];
        stored[BS_FIRST_TABLE_STAGE + i] =
            (struct descriptor){.bytes = stage->shape.bytes,
                                .capacity = stage->shape.capacity,
                                .count = stage->count,
                                .slots = stage->shape.slotted.slots,
                                .flags = stage->has_spilled ? HAS_SPILLED : 0};
    }
}

static bool is_sound_annex(const struct descriptor *stored) {
    return stored->bytes % BS_LEAST_ANNEX_BYTES == 0 &&
           bs_popcount(stored->bytes / BS_LEAST_ANNEX_BYTES) == 1 && !stored->capacity &&
           !stored->slots && !stored->flags && stored->bytes <= BITSIFT_MAX_BYTES;
}

static bool read_stage(const struct bs_row *row, const struct bs_descriptors *descriptors,
                       size_t number, struct bs_stage *stage) {
    (void)row;
    const struct descriptor *stored = descriptors->items;
    stored += BS_FIRST_TABLE_STAGE + number;
    stage->count = stored->count;
    stage->has_spilled = stored->flags & HAS_SPILLED;
    return !(stored->flags & ~(uint32_t)HAS_SPILLED) &&
           bs_read_slotted_shape(&bs_table_layout, stored->bytes, stored->slots, stored->capacity,
                                 &stage->shape);
}

static bool check_descriptors(const void *contents, const struct bs_descriptors *descriptors,
                              struct bs_extent *extent) {
    const struct bs_table *table = contents;
    const struct descriptor *annex = descriptors->items;
    if (!bs_row_check(&table->row, read_stage, BS_FIRST_TABLE_STAGE, descriptors, extent))
        return false;
    extent->region_bytes[0] = annex->bytes;
    extent->memory += annex->bytes;
    return is_sound_annex(annex) &&
           (table->row.length == 0 || annex->bytes == bs_annex_bytes(&table->annex));
}

static bitsift_status apply_descriptors(void *contents, const struct bs_descriptors *descriptors,
                                        struct bs_storage *storage) {
    struct bs_table *table = contents;
    const struct descriptor *stored = descriptors->items;
    const struct summary *summary = descriptors->summary;
    if (table->row.length == 0)
        BS_TRY(bs_dense_init(&table->annex.records, table->row.options->allocator, stored[0].bytes,
                             storage));
    table->annex.count = stored[0].count;
    table->repeats = summary->repeats;
    BS_TRY(bs_row_apply(&table->row, read_stage, BS_FIRST_TABLE_STAGE, descriptors, storage));
    bs_table_choose_open_stage(table);
    return BITSIFT_OK;
}

static bool counts_agree(const void *contents) {
    const struct bs_table *table = contents;
    uint64_t spilled[BS_MAX_TABLE_STAGES] = {0}, repeats = 0;
    for (uint64_t i = 0; i < bs_annex_length(&table->annex); i++) {
        struct bs_annex_key key;
        uint64_t copies = bs_annex_at(&table->annex, i, &key);
        if (!copies)
            continue;
        if (key.stage >= table->row.length)
            return false;
        const struct bs_stage *stage = &table->row.stages[key.stage];
        bitsift_hash mixed = bs_mixed_hash_of(&stage->shape.slotted, key.fingerprint);
        enum bs_table_answer answer = bs_find_in_stage(table, stage, mixed);
        if (answer == BS_ABSENT || (answer == BS_ASK_ANNEX && !stage->has_spilled))
            return false;
        spilled[key.stage] += answer == BS_ASK_ANNEX;
        repeats += copies - (answer == BS_ASK_ANNEX);
    }
    for (size_t i = 0; i < table->row.length; i++) {
        const struct bs_stage *stage = &table->row.stages[i];
        uint64_t count = spilled[i];
        for (uint64_t line = 0; line < stage->shape.slotted.lines; line++)
            count += bs_used_slots(&stage->shape.slotted, bs_line_in(stage->bits.words, line));
        if (count != stage->count)
            return false;
    }
    return repeats == table->repeats && bs_annex_is_sound(&table->annex);
}

const struct bs_descriptor_calls bs_table_descriptors = {
    .descriptor_bytes = sizeof(struct descriptor),
    .write = write_descriptors,
    .check = check_descriptors,
    .apply = apply_descriptors,
    .counts_agree = counts_agree,
};
