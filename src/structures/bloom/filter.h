/* What the Bloom filters share. Only the newest of their stages takes keys. When that is
 * full the filter grows by another stage, if it may.
 *
 * The functions that take `contents` go straight into those structures' tables. */
#ifndef BS_FILTER_H
#define BS_FILTER_H

#include "structures/bloom/stage.h"

/* After a merge or an import, the number of keys can only be told from the bits. */
struct bs_estimate {
    bool is_needed;
    /* By how much the stages' counts together exceed the distinct keys. A key that two stages hold
     * adds one. */
    int64_t excess;
};

struct bs_filter {
    struct bs_row row;
    const struct bs_layout *layout;
    struct bs_estimate estimate;
};

static inline struct bs_stage *bs_newest_stage(const struct bs_filter *filter) {
    return &filter->row.stages[filter->row.length - 1];
}

/* ---- filter.c: a filter's life ---- */

bitsift_status bs_filter_create(const struct bs_layout *layout, bitsift_options *options,
                                void **contents);
bitsift_status bs_filter_create_blank(const struct bs_layout *layout,
                                      const bitsift_options *options, void **contents);
bitsift_status bs_filter_copy(const void *original, const bitsift_options *options,
                              void **contents);
/* As bs_row_start_again. */
bitsift_status bs_filter_start_again(struct bs_filter *filter, struct bs_shape shape);

/* ---- sift.c: keys ---- */

bitsift_status bs_filter_add(void *contents, struct bs_bundle *bundle, uint8_t *is_new,
                             size_t *done);
bitsift_status bs_filter_test(const void *contents, struct bs_bundle *bundle, uint8_t *found);

/* ---- describe.c: what can be told of a filter ---- */

uint64_t bs_filter_count(const struct bs_filter *filter);
uint64_t bs_filter_room(const void *contents, uint64_t wanted);
bool bs_filter_has_two_seeds(const void *contents);
void bs_filter_describe(const void *contents, bitsift_info *info);
void bs_filter_measure(const void *contents, double *fill, double *error_rate);
bool bs_filter_sample(const void *contents, double *fill, double *error_rate);
bitsift_status bs_filter_plan(const struct bs_layout *layout, bitsift_options *options,
                              bitsift_info *info);

/* ---- descriptors.c ---- */

extern const struct bs_descriptor_calls bs_filter_descriptors;

#endif
