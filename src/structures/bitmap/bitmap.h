/* The bitmap: one bit for each integer, in a sparse region. Value v is bit v of the region.
 *
 * It has a public interface of its own, the bitsift_bitmap calls. structure.c lets a set
 * hold one. */
#ifndef BS_BITMAP_H
#define BS_BITMAP_H

#include "kernels/kernels.h"
#include "pages/sparse.h"

enum { BS_PAGE_BITS = BS_PAGE_BYTES * 8 };

#define BS_BITMAP_END (BITSIFT_BITMAP_MAX + 1)

struct bitsift_bitmap {
    struct bs_sparse pages;
    const struct bs_kernel *kernel;
};

/* An empty bitmap with the same allocator and limit. */
bitsift_status bs_bitmap_like(const bitsift_bitmap *model, bitsift_bitmap **bitmap);

/* The bits of a word from `from` % 64 upward. */
static inline uint64_t bs_bits_from(uint64_t from) {
    return UINT64_MAX << from % 64;
}

/* The bits of a word from `last` % 64 downward. */
static inline uint64_t bs_bits_through(uint64_t last) {
    return UINT64_MAX >> (63 - last % 64);
}

#endif
