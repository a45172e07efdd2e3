/* What reading and writing Roaring's portable formats share. They are specified at
 * https://github.com/RoaringBitmap/RoaringFormatSpec.
 *
 * A 32-bit bitmap is a start, a directory of its pages, perhaps their offsets, and their bodies.
 * The 64-bit format is a series of buckets, each the top half of its values and one such bitmap. */
#ifndef BS_ROARING_H
#define BS_ROARING_H

#include "structures/bitmap/builder.h"

enum {
    BS_COOKIE_WITHOUT_RUNS = 12346,
    BS_COOKIE_WITH_RUNS = 12347,
    BS_BUCKET_PAGES = 1 << 16,
};

struct bs_roaring_entry {
    uint16_t page, top_rank;
};

static inline bool bs_roaring_has_offsets(bool has_runs, size_t pages) {
    return !has_runs || pages >= 4;
}

#endif
