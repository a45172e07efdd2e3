/* What a stage's bits say of it. */
#ifndef BS_MEASURE_H
#define BS_MEASURE_H

#include "bloom/plan.h"

struct bs_measurement {
    uint64_t set_bits;
    double error_rate; /* exact, for a key whose hash is uniform */
    double keys;       /* the likeliest number that set these bits; infinite if all are set */
};

/* Measures a | b. To measure one array, pass it twice. */
struct bs_measurement bs_measure(const struct bs_shape *shape, const uint64_t *a,
                                 const uint64_t *b);

#endif
