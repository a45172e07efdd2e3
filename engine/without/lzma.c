/* Takes the place of compression/lzma.c in a build without liblzma. */
#include "compression/codec.h"

const struct codec lzma_codec = {0};
