/* Any two of a filter's capacity, rate and memory decide the third. This works that out for any
 * layout, by searching with the layout's own function for the size of a stage. */
#ifndef BS_SOLVE_H
#define BS_SOLVE_H

#include "structures/structure.h"

/* The most bytes that the options allow a filter. */
uint64_t bs_byte_limit(const bitsift_options *options);

/* A structure's `check_size`. */
bitsift_refusal bs_check_filter_size(const bitsift_options *options);

/* To three digits, as a rate that is worked out has them, and at most to 0.999. */
double bs_round_rate_up(double rate);

/* Shapes the first stage of a filter with this capacity and rate. Says whether it is within the
 * options' limit on bytes. The shape's type is the layout's own. */
typedef bool bs_stage_sizer(const bitsift_options *options, uint64_t capacity, double rate,
                            void *shape);

/* Fills in the capacity and the rate where the options leave them open, and gives the shape. */
bitsift_status bs_solve_size(bs_stage_sizer *fits, bitsift_options *options, void *shape);

#endif
