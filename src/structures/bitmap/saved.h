/* A bitmap in a set's file. */
#ifndef BS_SAVED_H
#define BS_SAVED_H

#include "structures/structure.h"

extern const struct bs_packing_calls bs_bitmap_packing;

#endif
