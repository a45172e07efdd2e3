/* What a file keeps of a filter beside its bits: each stage's shape and count, and the estimate. */
#include "structures/bloom/filter.h"

#include "base/status.h"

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
    for (size_t i = 0; i < filter->stage_count; i++) {
        const struct bs_stage *stage = &filter->stages[i];
        stored[i].bytes = stage->shape.bytes;
        stored[i].capacity = stage->shape.capacity;
        stored[i].count = stage->count;
        stored[i].error_rate = stage->shape.error_rate;
        stage->shape.layout->write_descriptor(&stage->shape, filter->options, &stored[i]);
    }
}

/* Says whether the descriptor makes sense. */
static bool read_shape(const struct bs_filter *filter, const struct bs_stored_stage *stored,
                       struct bs_shape *shape) {
    *shape = (struct bs_shape){.layout = filter->layout,
                               .bytes = stored->bytes,
                               .capacity = stored->capacity,
                               .error_rate = stored->error_rate,
                               .seed = filter->options->seed};
    if (stored->bytes == 0 || stored->bytes > BITSIFT_MAX_BYTES)
        return false;
    if (stored->capacity > BS_MAX_COUNT || stored->count > BS_MAX_COUNT)
        return false;
    bool has_rate = stored->error_rate >= 0 && stored->error_rate <= 1;
    return has_rate && filter->layout->read_descriptor(stored, filter->options, shape) &&
           (shape->capacity || shape->is_imported);
}

static bool check_descriptors(const void *contents, const struct bs_descriptors *descriptors,
                              struct bs_extent *extent) {
    const struct bs_filter *filter = contents;
    const struct bs_stored_stage *stored = descriptors->items;
    const struct summary *summary = descriptors->summary;
    if (filter->options->capacity == 0 || filter->options->error_rate == 0)
        return false;
    if (descriptors->count == 0 || descriptors->count > filter->layout->most_stages)
        return false;
    if (summary->count_excess < -BS_MAX_COUNT || summary->count_excess > BS_MAX_COUNT)
        return false;
    for (size_t i = 0; i < descriptors->count; i++) {
        struct bs_shape shape;
        if (!read_shape(filter, &stored[i], &shape))
            return false;
        if (i < filter->stage_count && !bs_same_placement(&shape, &filter->stages[i].shape))
            return false;
        bool takes_keys = i + 1 == descriptors->count;
        if (takes_keys && shape.is_imported)
            return false;
        /* The short ways through a filter of one stage hash with the set's seed. */
        if (descriptors->count == 1 && shape.seed != filter->options->seed)
            return false;
        extent->region_bytes[i] = bs_whole_cache_lines(shape.bytes);
        extent->memory += shape.bytes;
    }
    return true;
}

static bitsift_status apply_descriptors(void *contents, const struct bs_descriptors *descriptors,
                                        struct bs_storage *storage) {
    struct bs_filter *filter = contents;
    const struct bs_stored_stage *stored = descriptors->items;
    const struct summary *summary = descriptors->summary;
    filter->estimate = (struct bs_estimate){.is_needed = summary->is_count_estimated,
                                            .excess = summary->count_excess};
    for (size_t i = 0; i < descriptors->count; i++) {
        struct bs_shape shape;
        read_shape(filter, &stored[i], &shape);
        if (i == filter->stage_count)
            BS_TRY(bs_filter_append(filter, &shape, storage));
        filter->stages[i].shape = shape;
        filter->stages[i].count = stored[i].count;
    }
    return BITSIFT_OK;
}

const struct bs_descriptor_calls bs_filter_descriptors = {
    .descriptor_bytes = sizeof(struct bs_stored_stage),
    .write = write_descriptors,
    .check = check_descriptors,
    .apply = apply_descriptors,
};
