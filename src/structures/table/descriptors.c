/* What a file keeps of a table beside its pages. docs/format.md specifies it. */
#include "structures/table/table.h"

#include "base/status.h"
#include "structures/fingerprints.h"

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
    for (size_t i = 0; i < table->stage_count; i++) {
        const struct bs_table_stage *stage = &table->stages[i];
        stored[i + 1] = (struct descriptor){.bytes = bs_table_stage_bytes(&stage->shape),
                                            .capacity = stage->shape.capacity,
                                            .count = stage->count,
                                            .slots = stage->shape.geometry.slots,
                                            .flags = stage->has_spilled ? HAS_SPILLED : 0};
    }
}

static bool is_sound_annex(const struct descriptor *stored) {
    return stored->bytes % BS_LEAST_ANNEX_BYTES == 0 &&
           bs_popcount(stored->bytes / BS_LEAST_ANNEX_BYTES) == 1 && !stored->capacity &&
           !stored->slots && !stored->flags;
}

static bool is_sound_stage(const struct descriptor *stored) {
    if (!bs_are_allowed_lines(stored->bytes) || stored->slots < BS_LEAST_SLOTS ||
        stored->slots > BS_MOST_SLOTS)
        return false;
    return stored->capacity && stored->capacity <= BS_MAX_COUNT && stored->count <= BS_MAX_COUNT &&
           !(stored->flags & ~(uint32_t)HAS_SPILLED);
}

static bool check_descriptors(const void *contents, const struct bs_descriptors *descriptors,
                              struct bs_extent *extent) {
    const struct bs_table *table = contents;
    const struct descriptor *stored = descriptors->items;
    if (table->options->capacity == 0 || table->options->error_rate == 0 || descriptors->count < 2)
        return false;
    for (size_t i = 0; i < descriptors->count; i++) {
        bool is_sound = i == 0 ? is_sound_annex(stored) : is_sound_stage(&stored[i]);
        if (!is_sound || stored[i].bytes > BITSIFT_MAX_BYTES)
            return false;
        const struct bs_region *known = bs_table_region(table, i);
        if (known && known->bytes != stored[i].bytes)
            return false;
        if (known && i > 0 && table->stages[i - 1].shape.geometry.slots != stored[i].slots)
            return false;
        extent->region_bytes[i] = stored[i].bytes;
        extent->memory += stored[i].bytes;
    }
    return true;
}

static bitsift_status apply_descriptors(void *contents, const struct bs_descriptors *descriptors,
                                        struct bs_storage *storage) {
    struct bs_table *table = contents;
    const struct descriptor *stored = descriptors->items;
    const struct summary *summary = descriptors->summary;
    if (table->stage_count == 0)
        BS_TRY(bs_dense_init(&table->annex.records, table->options->allocator, stored[0].bytes,
                             storage));
    table->annex.count = stored[0].count;
    table->repeats = summary->repeats;
    for (size_t i = 0; i + 1 < descriptors->count; i++) {
        struct descriptor stage = stored[i + 1];
        struct bs_table_shape shape = {
            bs_table_geometry_of(stage.bytes / BS_CACHE_LINE_BYTES, stage.slots), stage.capacity};
        if (i == table->stage_count)
            BS_TRY(bs_table_append(table, &shape, storage));
        table->stages[i].shape = shape;
        table->stages[i].count = stage.count;
        table->stages[i].has_spilled = stage.flags & HAS_SPILLED;
    }
    bs_table_choose_open_stage(table);
    return BITSIFT_OK;
}

const struct bs_descriptor_calls bs_table_descriptors = {
    .descriptor_bytes = sizeof(struct descriptor),
    .write = write_descriptors,
    .check = check_descriptors,
    .apply = apply_descriptors,
};
