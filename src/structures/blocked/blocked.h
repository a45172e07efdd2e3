/* The blocked filter: the fast Bloom filter, in which a key's bits lie in a few cache lines.
 *
 * kernels/placement.h says which bits those are, or released.h for the stages of earlier releases.
 * sweep.c hands keys to the kernels, which set and test the bits. model.c gives the rate of a
 * stage, sizing.c its size, and budget.c the share of the filter's rate that each stage gets as the
 * filter grows. */
#ifndef BS_BLOCKED_H
#define BS_BLOCKED_H

#include "structures/bloom/stage.h"

extern const struct bs_layout bs_blocked_layout;
extern const struct bs_plain_calls bs_blocked_plain_calls;

/* Whether the filter may have stages of both seed 0 and BITSIFT_AUTO_SEED. Integers never collide
 * in the fast hash, so they have no use for a second seed. */
static inline bool bs_may_mix_seeds(const bitsift_options *options) {
    return options->structure == BITSIFT_BLOCKED && options->keys != BITSIFT_KEYS_INT &&
           (options->seed == 0 || options->seed == BITSIFT_AUTO_SEED);
}

#endif
