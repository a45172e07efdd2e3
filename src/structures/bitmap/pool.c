#include "structures/bitmap/pool.h"

#include <string.h>

enum { MAX_SLAB_PAGES = BS_HUGE_PAGE_BYTES / BS_PAGE_BYTES };

struct bs_slab {
    struct bs_slab *next;
    uint64_t *words;
    size_t pages, cut_pages, earlier_pages;
};

static bool add_slab(struct bs_pool *pool, const bitsift_allocator *allocator) {
    size_t earlier_pages = pool->slabs ? pool->slabs->earlier_pages + pool->slabs->pages : 0;
    size_t pages = earlier_pages < MAX_SLAB_PAGES ? 1 + earlier_pages / 4 : MAX_SLAB_PAGES;
    struct bs_slab *slab = bs_allocate(allocator, sizeof *slab);
    uint64_t *words = slab ? bs_allocate_aligned(allocator, pages * BS_PAGE_BYTES) : NULL;
    if (!words) {
        bs_release(allocator, slab);
        return false;
    }
    *slab = (struct bs_slab){
        .next = pool->slabs, .words = words, .pages = pages, .earlier_pages = earlier_pages};
    pool->slabs = slab;
    return true;
}

uint64_t *bs_pool_take(struct bs_pool *pool, const bitsift_allocator *allocator) {
    uint64_t *words = pool->spare;
    if (words) {
        memcpy(&pool->spare, words, sizeof pool->spare);
        return words;
    }
    bool has_page = pool->slabs && pool->slabs->cut_pages < pool->slabs->pages;
    if (!has_page && !add_slab(pool, allocator))
        return NULL;
    return pool->slabs->words + pool->slabs->cut_pages++ * BS_PAGE_WORDS;
}

void bs_pool_return(struct bs_pool *pool, uint64_t *words) {
    memcpy(words, &pool->spare, sizeof pool->spare);
    pool->spare = words;
}

void bs_pool_clear(struct bs_pool *pool, const bitsift_allocator *allocator) {
    while (pool->slabs) {
        struct bs_slab *slab = pool->slabs;
        pool->slabs = slab->next;
        bs_release_aligned(allocator, slab->words, slab->pages * BS_PAGE_BYTES);
        bs_release(allocator, slab);
    }
    pool->spare = NULL;
}
