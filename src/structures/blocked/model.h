/* The false-positive rate of the blocked layout, as pure functions. docs/sizing.md derives it. */
#ifndef BS_MODEL_H
#define BS_MODEL_H

#include "kernels/placement.h"

/* Below this rate for one segment, rounding swamps the model's alternating sum. */
#define BS_MIN_SEGMENT_RATE 1e-7

/* A stage's load is its number of keys over the cache lines in one segment. This is the highest
 * load that keeps the rate, counting only the keys that the stage calls new. */
double bs_most_load(unsigned segments, unsigned lanes, double rate);

/* How many of `keys` distinct keys an empty stage is expected to call "seen". */
double bs_expected_drops(struct bs_geometry geometry, double keys);

#endif
