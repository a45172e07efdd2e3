/* A region that has memory only for the pages that are not all zero.
 *
 * A page is found through two levels: an array of leaves, each of which points to 2,048 pages.
 * Whoever writes to the region drops a page that has become all zero. So a missing page and an
 * empty one are the same thing, and equal contents have equal pages. */
#ifndef BS_SPARSE_H
#define BS_SPARSE_H

#include "pages/region.h"

enum { BS_LEAF_PAGES = 2048 };

struct bs_leaf {
    uint64_t *pages[BS_LEAF_PAGES];
    uint8_t changed[BS_LEAF_PAGES]; /* since the last commit */
    size_t used;
};

struct bs_sparse {
    struct bs_region region; /* first, so that its calls can find the rest */
    bitsift_allocator allocator;
    uint64_t max_bytes;
    bool has_default_limit;
    struct bs_leaf **leaves;
    size_t leaf_slots, leaf_count;
    uint64_t page_count;

    /* Pages are cut from slabs, which grow to the size of a huge page. */
    struct bs_slab *slabs;
    size_t uncut_pages; /* at the end of the newest slab */
    uint64_t *spare;    /* zero pages, linked through their first word */
};

/* An empty region of up to `bytes`. With a `max_bytes` of 0 it may take half the usable memory. */
struct bs_sparse bs_sparse_new(const bitsift_allocator *allocator, uint64_t bytes,
                               uint64_t max_bytes);
/* An empty region with the same allocator and limits. */
struct bs_sparse bs_sparse_like(const struct bs_sparse *model);
/* Drops every page, and releases all memory. */
void bs_sparse_clear(struct bs_sparse *sparse);

/* The memory that the pages and their index take. */
uint64_t bs_sparse_memory(const struct bs_sparse *sparse);
/* Whether `pages` more would stay within the limit. */
bool bs_has_room(const struct bs_sparse *sparse, uint64_t pages);

/* NULL for a missing page. */
static inline uint64_t *bs_page_at(const struct bs_sparse *sparse, uint64_t page) {
    uint64_t slot = page / BS_LEAF_PAGES;
    const struct bs_leaf *leaf = slot < sparse->leaf_slots ? sparse->leaves[slot] : NULL;
    return leaf ? leaf->pages[page % BS_LEAF_PAGES] : NULL;
}

/* For these two the page must exist. */
static inline bool bs_has_page_changed(const struct bs_sparse *sparse, uint64_t page) {
    return sparse->leaves[page / BS_LEAF_PAGES]->changed[page % BS_LEAF_PAGES];
}

static inline void bs_note_page_change(struct bs_sparse *sparse, uint64_t page) {
    sparse->leaves[page / BS_LEAF_PAGES]->changed[page % BS_LEAF_PAGES] = 1;
}

/* Each finds the nearest page that exists, starting at `page` itself, or else BS_NO_PAGE. */
uint64_t bs_next_page(const struct bs_sparse *sparse, uint64_t page);
uint64_t bs_previous_page(const struct bs_sparse *sparse, uint64_t page);
uint64_t bs_next_page_of_either(const struct bs_sparse *a, const struct bs_sparse *b,
                                uint64_t page);

/* Visits the pages that exist, from `first` on. */
#define BS_FOR_EACH_PAGE(page, sparse, first)                                                      \
    for (uint64_t page = bs_next_page(sparse, first); (page) != BS_NO_PAGE;                        \
         (page) = bs_next_page(sparse, (page) + 1))

/* Gives the page for writing, and makes it if need be. The caller sets a bit in it or drops it. */
bitsift_status bs_open_page(struct bs_sparse *sparse, uint64_t page, uint64_t **words);
void bs_drop_page(struct bs_sparse *sparse, uint64_t page);
void bs_drop_page_if_empty(struct bs_sparse *sparse, uint64_t page);
/* Undoes the bs_open_page calls of an operation that failed before it set any bit. */
void bs_drop_empty_pages(struct bs_sparse *sparse);

/* Fills a missing page with up to a page of bytes, unless they are all zero. */
bitsift_status bs_store_page(struct bs_sparse *sparse, uint64_t page, const void *bytes,
                             size_t size);

#endif
