#ifndef BS_BLOCKED_MERGE_H
#define BS_BLOCKED_MERGE_H

#include "structures/bloom/filter.h"

bitsift_status bs_blocked_merge(struct bs_filter *filter, const struct bs_filter *other);
/* The structure's `merge_obstacle`. */
const char *bs_blocked_merge_obstacle(const void *filter, const void *other);

#endif
