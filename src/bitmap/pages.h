/* A bitmap's memory: 8 KiB pages under a two-level index. Between public calls no page is all
 * zero, so a missing page and an empty region are the same thing. */
#ifndef BS_PAGES_H
#define BS_PAGES_H

#include "base/arithmetic.h"
#include "base/memory.h"
#include "kernels/kernels.h"

enum {
    BS_PAGE_BITS = BS_PAGE_BYTES * 8,
    BS_PAGE_LINES = BS_PAGE_BYTES / BS_LINE_BYTES,
    BS_LEAF_PAGES = 2048
};

#define BS_BITMAP_END (BITSIFT_BITMAP_MAX + 1)

struct bs_leaf {
    uint64_t *pages[BS_LEAF_PAGES];
    uint8_t changed[BS_LEAF_PAGES]; /* since the last commit */
    size_t used;
};

struct bs_slab {
    struct bs_slab *next;
    uint64_t *words;
    size_t pages;
};

struct bitsift_bitmap {
    bitsift_allocator allocator;
    const struct bs_kernel *kernel;
    uint64_t max_bytes;
    struct bs_leaf **leaves;
    size_t leaf_slots, leaf_count;
    uint64_t page_count;
    bool lost_pages; /* since the last commit */

    /* Pages are cut from slabs, which grow to the size of a huge page. */
    struct bs_slab *slabs;
    size_t uncut_pages; /* at the end of the newest slab */
    uint64_t *spare;    /* zero pages, linked through their first word */
};

static inline uint64_t *bs_page_at(const bitsift_bitmap *bitmap, uint64_t page) {
    uint64_t slot = page / BS_LEAF_PAGES;
    const struct bs_leaf *leaf = slot < bitmap->leaf_slots ? bitmap->leaves[slot] : NULL;
    return leaf ? leaf->pages[page % BS_LEAF_PAGES] : NULL;
}

/* The page must exist. */
static inline uint8_t *bs_page_changed(const bitsift_bitmap *bitmap, uint64_t page) {
    return &bitmap->leaves[page / BS_LEAF_PAGES]->changed[page % BS_LEAF_PAGES];
}

/* The nearest page that exists, starting at `page` itself, or BITSIFT_NO_INDEX. */
uint64_t bs_next_page(const bitsift_bitmap *bitmap, uint64_t page);
uint64_t bs_previous_page(const bitsift_bitmap *bitmap, uint64_t page);

#define BS_FOR_EACH_PAGE(page, bitmap)                                                             \
    for (uint64_t page = bs_next_page(bitmap, 0); (page) != BITSIFT_NO_INDEX;                      \
         (page) = bs_next_page(bitmap, (page) + 1))

/* Whether `pages` more would stay within max_bytes. */
bool bs_has_room(const bitsift_bitmap *bitmap, uint64_t pages);

/* Gives the page for writing, made if need be. The caller sets a bit in it or drops it. */
bitsift_status bs_open_page(bitsift_bitmap *bitmap, uint64_t page, uint64_t **words);
void bs_drop_page(bitsift_bitmap *bitmap, uint64_t page);
void bs_drop_page_if_empty(bitsift_bitmap *bitmap, uint64_t page);
/* Undoes the bs_open_page calls of an operation that failed before it set any bit. */
void bs_drop_empty_pages(bitsift_bitmap *bitmap);

/* Fills a missing page with up to a page of bytes, unless they are all zero. */
bitsift_status bs_store_page(bitsift_bitmap *bitmap, uint64_t page, const void *bytes, size_t size);

void bs_forget_changes(bitsift_bitmap *bitmap);

/* An empty bitmap with the same allocator and limit. */
bitsift_status bs_bitmap_like(const bitsift_bitmap *model, bitsift_bitmap **bitmap);

/* The bits of a word from `from` % 64 upward, and from `last` % 64 downward. */
static inline uint64_t bs_bits_from(uint64_t from) {
    return UINT64_MAX << from % 64;
}

static inline uint64_t bs_bits_through(uint64_t last) {
    return UINT64_MAX >> (63 - last % 64);
}

#endif
