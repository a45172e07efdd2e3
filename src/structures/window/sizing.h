/* The size of a window's stages, and their shares of its rate, as pure functions. */
#ifndef BS_WINDOW_SIZING_H
#define BS_WINDOW_SIZING_H

#include "structures/growth.h"

struct bs_window_shape {
    struct bs_window_geometry geometry;
    uint64_t capacity; /* of living entries */
};

/* Sums over the stages. The rate is the one that they have when full. */
struct bs_window_total {
    struct bs_growth growth;
    double error_rate;
};

static inline uint64_t bs_window_stage_bytes(const struct bs_window_shape *shape) {
    return shape->geometry.lines * BS_CACHE_LINE_BYTES;
}

/* The rate of a stage that has so many living entries. */
double bs_window_rate(const struct bs_window_shape *shape, uint64_t entries);

/* Also fills in the capacity, the rate and the seed where the options leave them open. */
bitsift_status bs_plan_first_window_stage(bitsift_options *options, struct bs_window_shape *shape);

/* BITSIFT_ERROR_FULL if no stage fits. */
bitsift_status bs_plan_next_window_stage(const bitsift_options *options,
                                         struct bs_window_total total,
                                         struct bs_window_shape *shape);

#endif
