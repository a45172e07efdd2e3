/* Takes the place of compression/isal.c in a build without ISA-L. */
#include "compression/codec.h"

const struct codec isal_codec = {0};
