/* How a blocked filter shares its error rate out among its stages. Pure functions. */
#ifndef BS_BUDGET_H
#define BS_BUDGET_H

#include "structures/growth.h"

/* These two are for the layout's table. */
bitsift_status bs_plan_first_stage(bitsift_options *options, struct bs_shape *shape);
bs_stage_planner bs_plan_next_stage;

/* What collisions of the fast hash add to the rate, with so many keys in stages of seed 0. It is
 * taken as none if the filter was told to keep that seed at a rate too low for it. */
double bs_hash_floor(const bitsift_options *options, uint64_t keys);

/* The part of the filter's rate that neither the stages so far nor the hash's floor has taken. */
double bs_spare_rate(const bitsift_options *options, const struct bs_total *total);

#endif
