/* The union of two filters. Both must be loaded, and hash their keys alike. */
#ifndef BS_MERGE_H
#define BS_MERGE_H

#include "bloom/filter.h"

bitsift_status bs_filter_merge(struct bs_filter *filter, const struct bs_filter *other);

enum bs_obstacle { BS_NO_OBSTACLE, BS_RATE, BS_FIXED_SIZE, BS_MEMORY_CAP, BS_STAGE_LIMIT };

/* Why bs_filter_merge refuses. */
enum bs_obstacle bs_merge_obstacle(const struct bs_filter *filter, const struct bs_filter *other);

#endif
