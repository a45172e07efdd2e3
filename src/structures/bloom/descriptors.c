/* What a file keeps of a filter beside its bits: each stage's shape and count, and the estimate. */
#include "structures/bloom/filter.h"

struct summary {
    int64_t count_excess;
    uint64_t is_count_estimated;
};

_Static_assert(sizeof(struct summary) <= BS_SUMMARY_BYTES, "the summary must fit its place");

static void write_descriptors(const void *contents, struct bs_descriptors *descriptors) {
    const struct bs_filter *filter = contents;
    struct bs_stored_stage *stored = descriptors->items;
    struct summary *summary = descriptors->summary;
    summary->count_excess = filter->estimate.excess;
    summary->is_count_estimated = filter->estimate.is_needed;
    for (size_t i = 0; i < filter->row.length; i++) {
        const struct bs_stage *stage = &filter->row.stages[i];
        stored[i].bytes = stage->shape.bytes;
        stored[i].capacity = stage->shape.capacity;
        stored[i].count = stage->count;
        stored[i].error_rate = stage->shape.error_rate;
        stage->shape.layout->write_descriptor(&stage->shape, filter->row.options, &stored[i]);
    }
}

static bool read_stage(const struct bs_row *row, const struct bs_descriptors *descriptors,
                       size_t number, struct bs_stage *stage) {
    const struct bs_layout *layout = ((const struct bs_filter *)row)->layout;
    const struct bs_stored_stage *stored = descriptors->items;
    struct bs_shape *shape = &stage->shape;
    if (number > 0 && layout->of_later_stages)
        layout = layout->of_later_stages;
    stored += number;
    stage->count = stored->count;
    *shape = (struct bs_shape){.layout = layout,
                               .bytes = stored->bytes,
                               .capacity = stored->capacity,
                               .error_rate = stored->error_rate,
                               .seed = row->options->seed};
    bool has_rate = stored->error_rate >= 0 && stored->error_rate <= 1;
    if (!has_rate || !layout->read_descriptor(stored, row->options, shape))
        return false;
    /* The short ways through a filter of one stage hash with the set's seed. */
    if (descriptors->count == 1 && shape->seed != row->options->seed)
        return false;
    bool takes_keys = number + 1 == descriptors->count;
    return shape->is_imported ? !takes_keys : shape->capacity > 0;
}

static bool check_descriptors(const void *contents, const struct bs_descriptors *descriptors,
                              struct bs_extent *extent) {
    const struct bs_filter *filter = contents;
    const struct summary *summary = descriptors->summary;
    return descriptors->count <= BS_MAX_STAGES && summary->count_excess >= -BS_MAX_COUNT &&
           summary->count_excess <= BS_MAX_COUNT &&
           bs_row_check(&filter->row, read_stage, 0, descriptors, extent);
}

static bitsift_status apply_descriptors(void *contents, const struct bs_descriptors *descriptors,
                                        struct bs_storage *storage) {
    struct bs_filter *filter = contents;
    const struct summary *summary = descriptors->summary;
    filter->estimate = (struct bs_estimate){.is_needed = summary->is_count_estimated,
                                            .excess = summary->count_excess};
    return bs_row_apply(&filter->row, read_stage, 0, descriptors, storage);
}

const struct bs_descriptor_calls bs_filter_descriptors = {
    .descriptor_bytes = sizeof(struct bs_stored_stage),
    .write = write_descriptors,
    .check = check_descriptors,
    .apply = apply_descriptors,
};
