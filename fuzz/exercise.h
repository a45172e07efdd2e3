/* What the fuzzers share. */
#ifndef EXERCISE_H
#define EXERCISE_H

#include "bitsift.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

struct input {
    const uint8_t *data;
    size_t size;
};

/* Reads from the input, or requires that what is written equals it. Either moves it on. */
bitsift_stream stream_over(struct input *input);

/* Uses a set that was loaded from untrusted bytes in every way, checks the promises, and frees it.
 */
void exercise(bitsift_set *set);

#endif
