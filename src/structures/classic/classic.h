/* The classic filter: the textbook Bloom filter, bit for bit as Guava makes it. It has one stage.
 * Only one that was imported grows, by blocked stages that take Guava's hash. */
#ifndef BS_CLASSIC_H
#define BS_CLASSIC_H

#include "structures/bloom/stage.h"

extern const struct bs_layout bs_classic_layout;

/* In sizing.c, for the layout's table. */
bitsift_status bs_plan_classic(bitsift_options *options, struct bs_shape *shape);
double bs_classic_drops(const struct bs_shape *shape);

/* Guava's figure if the real rate at this fill is at most a tenth above it, or else the real one.
 */
double bs_correct_classic_rate(const struct bs_shape *shape, double fill, double guavas_rate);
/* The shape's own rate if it holds that. */
double bs_classic_rate_when_full(const struct bs_shape *shape);
/* Whether a stage whose bits suggest so many keys may yet be no more than full. */
bool bs_may_be_just_full(const struct bs_shape *shape, double keys);

#endif
