/* The size of one blocked stage, as pure functions. */
#ifndef BS_BLOCKED_SIZING_H
#define BS_BLOCKED_SIZING_H

#include "structures/shape.h"

/* Shapes a stage that keeps `rate` up to `capacity` keys. False if that needs over `max_bytes`. The
 * caller gives it its seed. */
bool bs_size_blocked_stage(uint64_t capacity, double rate, uint64_t max_bytes,
                           struct bs_shape *shape);

/* How many keys a stage of this size can take within `rate`. It may be none. */
uint64_t bs_capacity_at(const struct bs_shape *shape, double rate);

#endif
