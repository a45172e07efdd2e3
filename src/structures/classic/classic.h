/* The classic filter: the textbook Bloom filter, bit for bit as Guava makes it. It has one stage,
 * and never grows. */
#ifndef BS_CLASSIC_H
#define BS_CLASSIC_H

#include "structures/bloom/stage.h"

extern const struct bs_layout bs_classic_layout;

/* In sizing.c, for the layout's table. */
bitsift_status bs_plan_classic(bitsift_options *options, struct bs_shape *shape);
double bs_classic_drops(const struct bs_shape *shape);

#endif
