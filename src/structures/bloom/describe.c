/* What can be told of a filter, or of the one that some options would make. */
#include "structures/bloom/filter.h"

#include "base/status.h"
#include "structures/bloom/measure.h"
#include "structures/chosen_rate.h"

uint64_t bs_filter_count(const struct bs_filter *filter) {
    uint64_t count = 0;
    for (size_t i = 0; i < filter->row.length; i++)
        count += filter->row.stages[i].count;
    int64_t distinct = (int64_t)count - filter->estimate.excess;
    return distinct > 0 ? (uint64_t)distinct : 0;
}

uint64_t bs_filter_room(const void *contents, uint64_t wanted) {
    const struct bs_filter *filter = contents;
    const struct bs_stage *newest = bs_newest_stage(filter);
    if (newest->count > newest->shape.capacity)
        return 0;
    return bs_room_with_growth(filter->layout->plan_next_stage, filter->row.options,
                               bs_row_total(&filter->row), bs_stage_room(newest), wanted);
}

bool bs_filter_has_two_seeds(const void *contents) {
    const struct bs_filter *filter = contents;
    for (size_t i = 0; i < filter->row.length; i++)
        if (filter->row.stages[i].shape.seed != filter->row.options->seed)
            return true;
    return false;
}

static void describe_newest(const struct bs_shape *newest, bitsift_info *info) {
    info->lines = newest->probes;
    info->hashes = newest->layout->bits_per_key(newest);
}

void bs_filter_describe(const void *contents, bitsift_info *info) {
    const struct bs_filter *filter = contents;
    struct bs_total total = bs_row_total(&filter->row);
    describe_newest(&bs_newest_stage(filter)->shape, info);
    bs_describe_total(total, info);
    info->old_stages = (uint32_t)total.old_stages;
    info->imported_stages = (uint32_t)total.imported_stages;
    info->imported_error_rate = total.imported_error_rate;
    /* Nobody chose the rate of imported stages, which comes on top. */
    if (info->unchosen_rate != 0 || bs_rate_to_accept(total.imported_error_rate) != 0)
        info->unchosen_rate = bs_rate_to_accept(info->error_rate + total.imported_error_rate);
    /* A merge can give a second stage to a filter that may not grow. Its capacity stays. */
    if (filter->row.options->flags & BITSIFT_NO_GROW)
        info->capacity = bs_min(total.capacity, filter->row.options->capacity);
    info->count = bs_filter_count(filter);
    info->is_count_estimated = filter->estimate.is_needed;
    for (size_t i = 0; i < filter->row.length; i++)
        info->is_overfilled |= filter->row.stages[i].count > filter->row.stages[i].shape.capacity;
}

static void measure_stages(const struct bs_filter *filter, uint64_t bytes_of_each, double *fill,
                           double *error_rate) {
    uint64_t set_bits = 0;
    *error_rate = 0;
    for (size_t i = 0; i < filter->row.length; i++) {
        struct bs_measurement found = bs_sample(&filter->row.stages[i], bytes_of_each);
        set_bits += found.set_bits;
        *error_rate += (1 - *error_rate) * found.error_rate;
    }
    *fill = (double)set_bits / ((double)bs_row_total(&filter->row).bytes * 8);
}

void bs_filter_measure(const void *contents, double *fill, double *error_rate) {
    measure_stages(contents, UINT64_MAX, fill, error_rate);
}

bool bs_filter_sample(const void *contents, double *fill, double *error_rate) {
    enum { SAMPLE_BYTES = 4 << 20 };
    const struct bs_filter *filter = contents;
    bool is_large = bs_row_total(&filter->row).bytes > SAMPLE_BYTES;
    measure_stages(filter, is_large ? SAMPLE_BYTES / filter->row.length : UINT64_MAX, fill,
                   error_rate);
    return is_large;
}

bitsift_status bs_filter_plan(const struct bs_layout *layout, bitsift_options *options,
                              bitsift_info *info) {
    struct bs_shape shape;
    BS_TRY(layout->plan_first_stage(options, &shape));
    *info = bs_describe_plan(options, &shape);
    describe_newest(&shape, info);
    info->expected_drops = layout->expected_drops(&shape);
    return BITSIFT_OK;
}
