/* The classic layout: K bits anywhere in one array, at the indexes that Guava uses. */
#ifndef BS_CLASSIC_H
#define BS_CLASSIC_H

#include "bloom/plan.h"

/* Writes the key's shape->hashes bit indexes. */
void bs_classic_indexes(const struct bs_shape *shape, bitsift_hash hash, uint64_t *indexes);

/* Each answers 1 for a key that had a clear bit, and returns how many did. The second
 * looks only at each key's bits from `first` up to `last`. */
size_t bs_classic_add(const struct bs_shape *shape, uint64_t *words, const bitsift_hash *hashes,
                      size_t count, uint8_t *absent);
size_t bs_classic_test(const struct bs_shape *shape, uint64_t *words, const bitsift_hash *hashes,
                       size_t count, unsigned first, unsigned last, uint8_t *absent);

#endif
