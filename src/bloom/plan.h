/* Sizing: from what the user asks for to the shape of each stage. Pure functions. */
#ifndef BS_PLAN_H
#define BS_PLAN_H

#include "kernels/layout.h"

enum { BS_MAX_STAGES = 64 };

struct bs_shape {
    uint64_t bytes;
    struct bs_geometry geometry; /* blocked; all zero for classic */
    unsigned hashes;             /* classic; zero for blocked */
    bool has_32_bit_indexes;     /* classic: Guava's old strategy 0 */
    uint64_t capacity;
    double error_rate; /* the stage's share of the promise, which holds up to its capacity */
};

/* Whether a key has the same bits in both. */
static inline bool bs_same_layout(const struct bs_shape *a, const struct bs_shape *b) {
    return a->bytes == b->bytes && a->geometry.segments == b->geometry.segments &&
           a->geometry.lanes == b->geometry.lanes && a->hashes == b->hashes &&
           a->has_32_bit_indexes == b->has_32_bit_indexes;
}

/* Also fills in the capacity and the rate where the options leave them open. */
bitsift_status bs_plan_first_stage(bitsift_options *options, struct bs_shape *shape);

/* `total` sums the bytes, capacities and rates of the stages so far. BITSIFT_ERROR_FULL if the
 * filter may not grow. */
bitsift_status bs_plan_next_stage(const bitsift_options *options, const struct bs_shape *total,
                                  const struct bs_shape *last, size_t stages,
                                  struct bs_shape *next);

/* The fields of `info` that the options and the newest stage decide. */
bitsift_info bs_describe_plan(const bitsift_options *options, const struct bs_shape *newest);

#endif
