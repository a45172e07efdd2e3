/* The false-positive rate of the blocked layout, as pure functions. docs/sizing.md derives it. */
#ifndef BS_MODEL_H
#define BS_MODEL_H

#include "kernels/layout.h"

/* Below this rate for one line, rounding swamps the model's alternating sum. */
#define BS_MIN_LINE_RATE 1e-7

/* How many keys a stage can call new, for each line of a segment, before its rate passes `rate`. */
double bs_keys_per_line(unsigned segments, unsigned lanes, double rate);

/* How many of `keys` distinct keys an empty stage is expected to call "seen". */
double bs_expected_drops(struct bs_geometry geometry, double keys);

#endif
