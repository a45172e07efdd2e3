/* The part of a merge that both layouts share. Two stages that place keys alike can be laid over
 * each other, by OR of their bits. All stages here must be loaded. */
#ifndef BS_OVERLAY_H
#define BS_OVERLAY_H

#include "structures/bloom/filter.h"

#define BS_WAY_TO_MERGE                                                                            \
    "add the keys from their list, or create all the sets with one capacity, large enough for "    \
    "the keys of all"
#define BS_FIXED_SIZE_OBSTACLE                                                                     \
    "the first set may not grow, and the other differs in size or has more keys than "             \
    "fit; " BS_WAY_TO_MERGE

/* The count that our stage would have with theirs laid over it. It is past the capacity exactly if
 * they do not fit. It comes from the bits, so that the errors of many merges cannot add up. */
uint64_t bs_overlaid_count(const struct bs_stage *ours, const struct bs_stage *theirs);
/* How many keys our stage gains by that. */
double bs_keys_gained(const struct bs_stage *ours, const struct bs_stage *theirs,
                      uint64_t overlaid_count);
void bs_overlay_bits(struct bs_stage *ours, const struct bs_stage *theirs);

/* The estimate for the union of two filters, which seems to have `distinct` keys, and whose stages'
 * counts add up to `counted`. */
struct bs_estimate bs_estimate_union(const struct bs_filter *ours, const struct bs_filter *theirs,
                                     double distinct, double counted);

typedef bitsift_status bs_merger(struct bs_filter *ours, const struct bs_filter *theirs);

/* A structure's `merge`. It uses `merge`, unless the filter is to imitate release 0.1. */
bitsift_status bs_filter_merge(bs_merger *merge, struct bs_filter *ours,
                               const struct bs_filter *theirs);

/* In old_merge.c. */
bs_merger bs_filter_merge_as_0_1;

#endif
