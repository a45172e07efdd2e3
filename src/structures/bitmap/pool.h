/* The memory for a bitmap's pages of bits. They are cut from slabs, which grow to the size of a
 * huge page, as on small ones nearly every probe of a large bitmap would also miss the TLB. */
#ifndef BS_POOL_H
#define BS_POOL_H

#include "base/memory.h"

/* Starts as all zeros. */
struct bs_pool {
    struct bs_slab *slabs;
    uint64_t *spare; /* pages that came back, linked through their first word */
};

/* A page with any contents, or NULL. */
uint64_t *bs_pool_take(struct bs_pool *pool, const bitsift_allocator *allocator);
/* The pool keeps the page for the next taker. */
void bs_pool_return(struct bs_pool *pool, uint64_t *words);
/* Releases every page, in use or not. */
void bs_pool_clear(struct bs_pool *pool, const bitsift_allocator *allocator);

#endif
