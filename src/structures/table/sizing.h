/* The size of a table's stages, and their shares of its rate, as pure functions. */
#ifndef BS_TABLE_SIZING_H
#define BS_TABLE_SIZING_H

#include "structures/structure.h"

struct bs_table_shape {
    struct bs_table_geometry geometry;
    uint64_t capacity; /* of distinct fingerprints */
};

/* Sums over the stages of a table. The bytes and the rate are those that it has when full. */
struct bs_table_total {
    size_t stages;
    uint64_t bytes, annex_bytes;
    uint64_t capacity, last_capacity;
    double error_rate;
};

static inline uint64_t bs_table_stage_bytes(const struct bs_table_shape *shape) {
    return shape->geometry.lines * BS_CACHE_LINE_BYTES;
}

/* The rate of a stage that holds so many fingerprints. */
double bs_table_rate(const struct bs_table_shape *shape, uint64_t count);

/* Also fills in the capacity, the rate and the seed where the options leave them open. */
bitsift_status bs_plan_first_table_stage(bitsift_options *options, struct bs_table_shape *shape);

/* BITSIFT_ERROR_FULL if no stage fits. */
bitsift_status bs_plan_next_table_stage(const bitsift_options *options,
                                        const struct bs_table_total *total,
                                        struct bs_table_shape *shape);

/* Whether the stages keep the options' rate. */
bool bs_table_keeps_rate(const bitsift_options *options, const struct bs_table_total *total);

#endif
