/* Guesses how many of the lists' keys are distinct, so that a long list of repeats does not get a
 * large set. */
#ifndef INPUT_DISTINCT_H
#define INPUT_DISTINCT_H

#include "input/lists.h"

/* Takes what estimate_keys gave, and gives no more than that. The result depends only on the text
 * and on how it is to be read. */
uint64_t estimate_distinct_keys(const struct lists *lists, uint64_t all_keys);

#endif
