/* The blocked filter as the contents of a set. Most of its table comes from structures/bloom. */
#include "structures/hasher.h"

#include "structures/blocked/blocked.h"
#include "structures/blocked/budget.h"
#include "structures/blocked/merge.h"
#include "structures/blocked/model.h"
#include "structures/bloom/overlay.h"
#include "structures/options.h"
#include "structures/solve.h"

static bitsift_status plan(bitsift_options *options, bitsift_info *info) {
    return bs_filter_plan(&bs_blocked_layout, options, info);
}

static bitsift_status create(bitsift_options *options, void **contents) {
    return bs_filter_create(&bs_blocked_layout, options, contents);
}

static bitsift_status create_blank(const bitsift_options *options, void **contents) {
    return bs_filter_create_blank(&bs_blocked_layout, options, contents);
}

/* The first stage is planned again, as a merge may have closed it or put another in its place. */
static bitsift_status clear(void *contents) {
    struct bs_filter *filter = contents;
    bitsift_options options = *filter->row.options;
    options.flags |= BS_KEEP_SEED; /* other threads may be hashing with the seed */
    struct bs_shape shape;
    BS_TRY(bs_plan_first_stage(&options, &shape));
    return bs_filter_start_again(filter, shape);
}

static const char *merge_difference(const bitsift_options *ours, const bitsift_options *theirs) {
    if (ours->seed == theirs->seed || (bs_may_mix_seeds(ours) && bs_may_mix_seeds(theirs)))
        return NULL;
    return "the sets differ in seed; create them with the same options";
}

static bitsift_status merge(void *filter, const void *other) {
    return bs_filter_merge(bs_blocked_merge, filter, other);
}

const struct bs_structure bs_blocked_structure = {
    .name = "blocked",
    .words = {"filter", "the blocked layout", "Bloom filter, blocked layout"},
    .abilities = BITSIFT_HAS_RATE | BITSIFT_HAS_SEED | BITSIFT_ADDS_STAGES | BITSIFT_IS_LAYOUT |
                 BITSIFT_OVERFILLS,
    .check_size = bs_check_filter_size,
    .plan = plan,
    .uses_kernel_hash = true,
    .hash_text = bs_hash_text_by_kernel,
    .hash_integers = bs_hash_integers_by_kernel,
    .has_two_seeds = bs_filter_has_two_seeds,
    .create = create,
    .create_blank = create_blank,
    .copy = bs_filter_copy,
    .clear = clear,
    .release = bs_row_release,
    .add = bs_filter_add,
    .test = bs_filter_test,
    .room = bs_filter_room,
    .plain = &bs_blocked_plain_calls,
    .describe = bs_filter_describe,
    .measure = bs_filter_measure,
    .sample = bs_filter_sample,
    .bound_rate = bs_bound_blocked_rate,
    .merge_difference = merge_difference,
    .merge = merge,
    .merge_obstacle = bs_blocked_merge_obstacle,
    .region = bs_row_region,
    .descriptors = &bs_filter_descriptors,
};
