/* The union of two filters. Both must be loaded, and hash their keys alike. */
#ifndef BS_MERGE_H
#define BS_MERGE_H

#include "bloom/filter.h"

bitsift_status bs_filter_merge(struct bs_filter *filter, const struct bs_filter *other);
bitsift_status bs_filter_merge_as_0_1(struct bs_filter *filter, const struct bs_filter *other);

enum bs_obstacle { BS_NO_OBSTACLE, BS_RATE, BS_FIXED_SIZE, BS_MEMORY_CAP, BS_STAGE_LIMIT };

/* Why bs_filter_merge refuses. */
enum bs_obstacle bs_merge_obstacle(const struct bs_filter *filter, const struct bs_filter *other);

/* The count of two stages laid over each other: past the capacity exactly if they do not fit. It
 * comes from the bits, so that the errors of many merges cannot add up. */
uint64_t bs_overlaid_count(const struct bs_stage *a, const struct bs_stage *b);
void bs_overlay_bits(struct bs_stage *stage, const struct bs_stage *other);

#endif
