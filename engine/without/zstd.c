/* Takes the place of compression/zstd.c in a build without libzstd. */
#include "compression/codec.h"

const struct codec zstd_codec = {0};
