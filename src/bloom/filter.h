/* A Bloom filter that grows: stages of which only the newest takes keys. */
#ifndef BS_FILTER_H
#define BS_FILTER_H

#include "bloom/stage.h"

/* Far above any real count, and low enough that sums over all stages cannot overflow. */
#define BS_MAX_COUNT (INT64_C(1) << 56)

/* After a merge or an import, the number of keys can only be told from the bits. */
struct bs_estimate {
    bool is_needed;
    int64_t excess; /* of the stages' counts over the distinct keys, as of a key in two stages */
};

struct bs_filter {
    const bitsift_options *options; /* the owner's, which outlive the filter */
    struct bs_stage *stages;
    size_t stage_count;
    struct bs_estimate estimate;
};

/* Appends an empty stage or, with a source, one whose pages are stored there. */
bitsift_status bs_filter_append(struct bs_filter *filter, const struct bs_shape *shape,
                                struct bs_page_source *source);
/* Appends a copy of a loaded stage. */
bitsift_status bs_filter_append_copy(struct bs_filter *filter, const struct bs_stage *stage);
/* Releases all but the first `kept` stages. */
void bs_filter_truncate(struct bs_filter *filter, size_t kept);

bool bs_filter_is_loaded(const struct bs_filter *filter);
bitsift_status bs_filter_load(struct bs_filter *filter);

struct bs_total bs_filter_total(const struct bs_filter *filter);
uint64_t bs_filter_count(const struct bs_filter *filter);
bool bs_filter_has_two_seeds(const struct bs_filter *filter);

/* BITSIFT_ERROR_UNSUPPORTED if the block lacks the other hashes and the filter has, or is about to
 * have, two seeds. On failure the first `*done` keys are dealt with. */
bitsift_status bs_filter_add(struct bs_filter *filter, struct bs_block *block, uint8_t *is_new,
                             size_t *done);
bitsift_status bs_filter_test(const struct bs_filter *filter, struct bs_block *block,
                              uint8_t *found);

/* The short way for one key, where the filter is blocked and loaded. */
static inline bool bs_stages_claim(const struct bs_filter *filter, size_t stages,
                                   const struct bs_kernel *kernel, bitsift_hash hash) {
    while (stages-- > 0) {
        const struct bs_stage *stage = &filter->stages[stages];
        if (kernel->has_key(stage->bits.words, &stage->shape.geometry, hash))
            return true;
    }
    return false;
}

#endif
