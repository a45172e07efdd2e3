/* How a filter that adds stages shares out its rate, and how large each new stage is.
 *
 * A key that was never added can be a false positive in any stage, so a filter's rate is the sum of
 * its stages' rates. The rate that the user asked for is thus a budget. Each new stage takes a
 * share of what is left, so the sum stays within it however far the filter grows.
 *
 * The hash takes from the budget too. Seed 0 picks the fast hash, in which two keys have the same
 * hash a little more often than they should. That puts a floor under the rate, which rises with the
 * number of keys. Where the floor would matter, a filter takes BITSIFT_AUTO_SEED, and with it a
 * slower hash that has none. A blocked filter that is given a capacity and keeps seed 0 sets 2^-33
 * of its rate aside for the floor, and gives its later stages the other seed once that is used up.
 * Integers never collide, so they have no floor. */
#ifndef BS_GROWTH_H
#define BS_GROWTH_H

#include "structures/shape.h"

/* A later stage takes this share of the budget that is left. So does a first stage whose capacity
 * is a guess. */
#define BS_GROWTH_SHARE 0.25
/* On the worst ordinary keys the fast hash has 64 bits, so each key adds this much to the floor. */
#define BS_FLOOR_PER_KEY 0x1p-64
/* A first stage leaves a hundredth of the rate, and its floor must fit in that. */
#define BS_MOST_FLOOR_SHARE 0x1p-7

/* The first stage's share of the budget. */
double bs_first_share(const bitsift_options *options, uint64_t capacity);

/* Whether a new filter of this size should not have the fast hash. */
bool bs_is_near_floor(uint64_t capacity, double rate);

/* Shapes the stage that follows those so far. BITSIFT_ERROR_FULL if none fits. */
typedef bitsift_status bs_stage_planner(const bitsift_options *options,
                                        const struct bs_total *so_far, struct bs_shape *next);

/* Calls `plan` if the filter may grow. */
bitsift_status bs_plan_if_allowed(bs_stage_planner *plan, const bitsift_options *options,
                                  const struct bs_total *so_far, struct bs_shape *next);

/* Adds to `room` that of the stages that the filter may still add, until it is `wanted`. */
uint64_t bs_room_with_growth(bs_stage_planner *plan, const bitsift_options *options,
                             struct bs_total total, uint64_t room, uint64_t wanted);

/* Shapes a further stage for so many keys, and returns its bytes. 0 if there is none within the
 * rate and the limit on bytes. */
typedef uint64_t bs_next_stage_sizer(void *context, uint64_t keys);

/* For a planner: calls `size` until it has shaped the stage to add. */
bitsift_status bs_plan_growth(const bitsift_options *options, const struct bs_total *so_far,
                              bs_next_stage_sizer *size, void *context);

#endif
