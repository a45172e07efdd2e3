/* Prints a bitmap's values in ascending order. */
#ifndef OUTPUT_BITMAP_VALUES_H
#define OUTPUT_BITMAP_VALUES_H

#include "bitsift.h"

void write_values(const bitsift_bitmap *bitmap, char terminator);

#endif
