/* Takes the place of compression/bz2.c in a build without libbz2. */
#include "compression/codec.h"

const struct codec bz2_codec = {0};
