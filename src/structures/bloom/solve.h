/* Any two of a filter's capacity, rate and memory decide the third. This works that out for either
 * layout, by searching with the layout's own function for the size of a stage. */
#ifndef BS_SOLVE_H
#define BS_SOLVE_H

#include "structures/bloom/shape.h"

#define BS_LN2 0.6931471805599453

/* The size of the textbook Bloom filter. */
double bs_textbook_bits(double keys, double rate);

/* The most bytes that the options allow a filter. */
uint64_t bs_byte_limit(const bitsift_options *options);

/* A structure's `check_size`. */
bitsift_refusal bs_check_filter_size(const bitsift_options *options);

/* Shapes the first stage of a filter with this capacity and rate. Says whether it is within the
 * options' limit on bytes. */
typedef bool bs_stage_sizer(const bitsift_options *options, uint64_t capacity, double rate,
                            struct bs_shape *shape);

/* Fills in the capacity and the rate where the options leave them open, and gives the shape. */
bitsift_status bs_solve_size(bs_stage_sizer *fits, bitsift_options *options,
                             struct bs_shape *shape);

#endif
