/* What the backends share for a set that compares texts. */
#ifndef BACKENDS_FEATURES_H
#define BACKENDS_FEATURES_H

#include "bitsift_features.h"
#include "input/lists.h"

/* The library replaces what this points to. The scope holds it, and let_go frees it. */
bitsift_features **hold_features(void);

/* About how many runs or paragraphs the lists have, repeats included. 0 if that cannot be told. */
uint64_t estimate_features(const struct lists *lists, const bitsift_info *info);

#endif
