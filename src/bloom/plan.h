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
    uint64_t seed;     /* of the hashes that it takes: the set's, or rarely the other seed */
};

/* The only two seeds that one filter can mix are 0 and BITSIFT_AUTO_SEED. */
static inline uint64_t bs_other_seed(uint64_t seed) {
    return seed ? 0 : BITSIFT_AUTO_SEED;
}

/* Integers never collide in the fast hash, so they have no use for a second seed. */
static inline bool bs_may_mix_seeds(const bitsift_options *options) {
    return options->structure == BITSIFT_BLOCKED && options->keys != BITSIFT_KEYS_INT &&
           (options->seed == 0 || options->seed == BITSIFT_AUTO_SEED);
}

static inline bool bs_is_old_stage(const struct bs_shape *shape) {
    return shape->geometry.segments && !shape->geometry.salt;
}

/* Sums over the stages of a filter. */
struct bs_total {
    size_t stages, old_stages;
    uint64_t bytes, capacity;
    uint64_t unseeded_capacity; /* of the stages with seed 0 */
    double error_rate;
};

static inline void bs_add_to_total(struct bs_total *total, const struct bs_shape *shape) {
    total->stages++;
    total->old_stages += bs_is_old_stage(shape);
    total->bytes += shape->bytes;
    total->capacity += shape->capacity;
    total->unseeded_capacity += shape->seed ? 0 : shape->capacity;
    total->error_rate += shape->error_rate;
}

/* Whether a key has the same bits in both. */
static inline bool bs_same_layout(const struct bs_shape *a, const struct bs_shape *b) {
    return a->bytes == b->bytes && a->geometry.segments == b->geometry.segments &&
           a->geometry.lanes == b->geometry.lanes && a->hashes == b->hashes &&
           a->has_32_bit_indexes == b->has_32_bit_indexes && a->seed == b->seed &&
           a->geometry.salt == b->geometry.salt;
}

/* Also fills in the capacity, the rate and the seed where the options leave them open. */
bitsift_status bs_plan_first_stage(bitsift_options *options, struct bs_shape *shape);

/* What so many keys in stages of seed 0 add to the rate; none if the filter was told to keep that
 * seed at a rate too low for it. */
double bs_hash_floor(const bitsift_options *options, uint64_t keys);

/* The part of the promise that neither the stages so far nor the fast hash's floor has taken. */
double bs_spare_rate(const bitsift_options *options, const struct bs_total *total);

/* BITSIFT_ERROR_FULL if the filter may not grow. */
bitsift_status bs_plan_next_stage(const bitsift_options *options, const struct bs_total *total,
                                  const struct bs_shape *last, struct bs_shape *next);

/* How many keys a blocked stage of this size can take within `rate`; it may be none. */
uint64_t bs_capacity_at(const struct bs_shape *shape, double rate);

/* The fields of `info` that the options and the newest stage decide. */
bitsift_info bs_describe_plan(const bitsift_options *options, const struct bs_shape *newest);

#endif
