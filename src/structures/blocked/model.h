/* The false-positive rate of the blocked layout, as pure functions.
 *
 * A key has one cache line in each of L segments, and sets one bit in each of k neighbouring lanes.
 * The keys in a line have a Poisson distribution. If h(S) is the chance that one key sets any
 * probed bit in the subset S of those lanes, all k are set with the chance
 *
 *     f = the sum over S of (-1)^|S| * exp(-load * h(S))
 *
 * and the stage's rate is f^L. Two corrections make every filter keep its rate, and not only the
 * average one. The load allows for the keys that were taken for repeats, and a segment of m lines
 * gets sqrt(m / L) more, as one filter's rate strays from the mean.
 *
 * The model assumes uniform hashes, which the tests check on structured keys. bitsift_measure does
 * not use it, but counts the bits. */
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

/* A structure's `bound_rate`. Unlike the model, it is quick and holds for any small rate. */
double bs_bound_blocked_rate(const bitsift_info *info);

#endif
