/* Making, copying and releasing a filter and its stages. */
#include "structures/bloom/filter.h"

#include "base/status.h"

#include <string.h>

bitsift_status bs_filter_append(struct bs_filter *filter, const struct bs_shape *shape,
                                struct bs_storage *storage) {
    const bitsift_allocator *allocator = filter->options->allocator;
    struct bs_stage stage = {.shape = *shape};
    BS_TRY(bs_dense_init(&stage.bits, allocator, shape->bytes, storage));
    size_t size = filter->stage_count * sizeof stage;
    struct bs_stage *stages = bs_enlarge(allocator, filter->stages, size, size + sizeof stage);
    if (!stages) {
        bs_dense_release(&stage.bits);
        return BITSIFT_ERROR_MEMORY;
    }
    filter->stages = stages;
    stages[filter->stage_count++] = stage;
    return BITSIFT_OK;
}

bitsift_status bs_filter_append_copy(struct bs_filter *filter, const struct bs_stage *stage) {
    BS_TRY(bs_filter_append(filter, &stage->shape, NULL));
    struct bs_stage *copy = bs_newest_stage(filter);
    memcpy(copy->bits.words, stage->bits.words, stage->shape.bytes);
    copy->count = stage->count;
    return BITSIFT_OK;
}

void bs_filter_truncate(struct bs_filter *filter, size_t kept) {
    for (; filter->stage_count > kept; filter->stage_count--)
        bs_dense_release(&bs_newest_stage(filter)->bits);
}

bitsift_status bs_filter_start_again(struct bs_filter *filter, struct bs_shape shape) {
    struct bs_stage empty = {.shape = shape};
    BS_TRY(bs_dense_init(&empty.bits, filter->options->allocator, shape.bytes, NULL));
    empty.bits.region.is_reshaped = true;
    bs_filter_truncate(filter, 0);
    filter->stages[0] = empty;
    filter->stage_count = 1;
    filter->estimate = (struct bs_estimate){0};
    return BITSIFT_OK;
}

bitsift_status bs_filter_create_blank(const struct bs_layout *layout,
                                      const bitsift_options *options, void **contents) {
    struct bs_filter *filter = bs_allocate(options->allocator, sizeof *filter);
    if (!filter)
        return BITSIFT_ERROR_MEMORY;
    *filter = (struct bs_filter){.layout = layout, .options = options, .kernel = bs_kernel()};
    *contents = filter;
    return BITSIFT_OK;
}

bitsift_status bs_filter_create(const struct bs_layout *layout, bitsift_options *options,
                                void **contents) {
    struct bs_shape shape;
    BS_TRY(layout->plan_first_stage(options, &shape));
    BS_TRY(bs_filter_create_blank(layout, options, contents));
    return bs_filter_append(*contents, &shape, NULL);
}

bitsift_status bs_filter_copy(const void *original, const bitsift_options *options,
                              void **contents) {
    const struct bs_filter *filter = original;
    BS_TRY(bs_filter_create_blank(filter->layout, options, contents));
    struct bs_filter *copy = *contents;
    copy->estimate = filter->estimate;
    for (size_t i = 0; i < filter->stage_count; i++)
        BS_TRY(bs_filter_append_copy(copy, &filter->stages[i]));
    return BITSIFT_OK;
}

void bs_filter_release(void *contents) {
    struct bs_filter *filter = contents;
    const bitsift_allocator *allocator = filter->options->allocator;
    bs_filter_truncate(filter, 0);
    bs_release(allocator, filter->stages);
    bs_release(allocator, filter);
}

struct bs_region *bs_filter_region(const void *contents, size_t index) {
    const struct bs_filter *filter = contents;
    return index < filter->stage_count ? &filter->stages[index].bits.region : NULL;
}
