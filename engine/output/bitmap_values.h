/* Prints a bitmap's values in ascending order. */
#ifndef OUTPUT_BITMAP_VALUES_H
#define OUTPUT_BITMAP_VALUES_H

#include "output/output.h"

void write_values(struct output *output, const bitsift_bitmap *bitmap, char terminator);

#endif
