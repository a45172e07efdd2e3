/* Making, copying and clearing a filter. */
#include "structures/bloom/filter.h"

#include "base/status.h"

bitsift_status bs_filter_create_blank(const struct bs_layout *layout,
                                      const bitsift_options *options, void **contents) {
    BS_TRY(bs_row_create(options, sizeof(struct bs_filter), contents));
    ((struct bs_filter *)*contents)->layout = layout;
    return BITSIFT_OK;
}

bitsift_status bs_filter_create(const struct bs_layout *layout, bitsift_options *options,
                                void **contents) {
    struct bs_shape shape;
    BS_TRY(layout->plan_first_stage(options, &shape));
    BS_TRY(bs_filter_create_blank(layout, options, contents));
    return bs_row_append(*contents, &shape);
}

bitsift_status bs_filter_copy(const void *original, const bitsift_options *options,
                              void **contents) {
    const struct bs_filter *filter = original;
    BS_TRY(bs_filter_create_blank(filter->layout, options, contents));
    struct bs_filter *copy = *contents;
    copy->estimate = filter->estimate;
    return bs_row_append_copies(&copy->row, filter->row.stages, filter->row.length);
}

bitsift_status bs_filter_start_again(struct bs_filter *filter, struct bs_shape shape) {
    BS_TRY(bs_row_start_again(&filter->row, shape));
    filter->estimate = (struct bs_estimate){0};
    return BITSIFT_OK;
}
