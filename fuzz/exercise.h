/* What the fuzzers share. */
#ifndef EXERCISE_H
#define EXERCISE_H

#include "bitsift_front_ends.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Requires that what is written equals the bytes of `*expected`, which moves on past them. */
bitsift_stream matching_stream(bitsift_key *expected);

/* Uses a set that was loaded from untrusted bytes in every way, checks the promises, and
 * frees it. */
void exercise(bitsift_set *set);

#endif
