/* A stage is a part of a filter with a fixed size. Its shape is all that is decided about it before
 * it has any bits. Planning works on shapes alone, and so allocates nothing. */
#ifndef BS_SHAPE_H
#define BS_SHAPE_H

#include "structures/structure.h"

#include <math.h>

#define BS_LN2 0.6931471805599453

enum { BS_MAX_STAGES = BS_MAX_REGIONS };

struct bs_shape {
    uint64_t bytes;
    uint64_t capacity; /* of keys, of a table's distinct fingerprints, or of a window's entries */
    /* Its share of the filter's rate, which it keeps up to its capacity. An imported stage has no
     * share, and this is the rate of its bits. */
    double error_rate;

    struct bs_slot_geometry slotted; /* in a table or a window */

    /* In a Bloom filter. */
    const struct bs_layout *layout;
    unsigned probes; /* a key's cache misses: its segments if blocked, or else its bits */
    struct bs_geometry geometry; /* blocked only */
    bool has_32_bit_indexes;     /* classic only: Guava's old strategy 0 */
    bool is_imported;            /* a sub-filter of RedisBloom's, which takes no more keys */
    uint64_t seed; /* of the hashes that it takes: the set's, or rarely the other seed */
};

/* The size of the textbook Bloom filter. */
static inline double bs_textbook_bits(double keys, double rate) {
    return -keys * log(rate) / (BS_LN2 * BS_LN2); /* in this order, to round as Guava does */
}

/* An old stage is a blocked one that release 0.1 made. */
static inline bool bs_is_old_stage(const struct bs_shape *shape) {
    return shape->geometry.placement == BS_PLACEMENT_OF_0_1;
}

/* Whether a key lies alike in both, but for their sizes. */
static inline bool bs_mix_alike(const struct bs_shape *a, const struct bs_shape *b) {
    return a->geometry.placement == b->geometry.placement && a->seed == b->seed;
}

/* Whether a key has the same bits in both. */
static inline bool bs_same_placement(const struct bs_shape *a, const struct bs_shape *b) {
    return a->bytes == b->bytes && a->probes == b->probes && bs_mix_alike(a, b) &&
           a->geometry.lanes == b->geometry.lanes && a->slotted.slots == b->slotted.slots &&
           a->has_32_bit_indexes == b->has_32_bit_indexes && a->is_imported == b->is_imported;
}

/* Sums over the stages of a filter. */
struct bs_total {
    size_t stages, old_stages, imported_stages;
    uint64_t bytes, capacity, last_capacity;
    uint64_t annex_bytes;       /* a table's, which come on top */
    uint64_t unseeded_capacity; /* of the stages with seed 0 */
    double error_rate, imported_error_rate;
};

static inline void bs_add_to_total(struct bs_total *total, const struct bs_shape *shape) {
    total->stages++;
    total->old_stages += bs_is_old_stage(shape);
    total->bytes += shape->bytes;
    total->capacity += shape->capacity;
    total->last_capacity = shape->capacity;
    if (shape->is_imported) {
        total->imported_stages++;
        total->imported_error_rate += (1 - total->imported_error_rate) * shape->error_rate;
        return;
    }
    total->unseeded_capacity += shape->seed ? 0 : shape->capacity;
    total->error_rate += shape->error_rate;
}

#endif
