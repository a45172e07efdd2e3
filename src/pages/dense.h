/* A region that is one array of words.
 *
 * Opening a file of many gigabytes to look up one key should not read all of it. So a dense region
 * from a file starts with its pages left there, and reads single pages as they are needed. Once
 * enough of them have been asked for, it loads the whole array, on which the kernels work. */
#ifndef BS_DENSE_H
#define BS_DENSE_H

#include "pages/region.h"

struct bs_dense {
    struct bs_region region; /* first, so that the calls on it can find the rest */
    const bitsift_allocator *allocator;
    uint64_t *words;                             /* NULL until loaded */
    void (*unmap)(uint64_t *words, size_t size); /* NULL unless the words are a view of a file */

    /* Until loaded. The arrays have an entry for each page. */
    struct bs_storage *storage;
    uint64_t home_offset; /* where the whole region was first written */
    uint64_t *checksums;
    uint64_t *moved_to; /* where a later commit put the page; 0 if it is still at home */
    uint64_t **cached;  /* the page's words, if it has been read */
    struct bs_cached_page *cached_list;
    uint64_t demand; /* the visits announced so far */

    uint8_t *changed;   /* a flag for each page; NULL means that all have changed */
    uint64_t unchanged; /* the number of pages whose flag is clear */
};

/* Without storage the region is loaded, and all zeros. With it, the pages are to be restored. */
bitsift_status bs_dense_init(struct bs_dense *dense, const bitsift_allocator *allocator,
                             uint64_t bytes, struct bs_storage *storage);
void bs_dense_release(struct bs_dense *dense);

/* Announces more visits to random pages, and loads the whole region once that is cheaper. */
bitsift_status bs_dense_expect(struct bs_dense *dense, uint64_t visits);
/* For a region that is not loaded: reads one page, so that bs_dense_page can give it. */
bitsift_status bs_dense_cache_page(struct bs_dense *dense, uint64_t page);

static inline uint64_t *bs_dense_page(const struct bs_dense *dense, uint64_t page) {
    return dense->words ? dense->words + page * BS_PAGE_WORDS : dense->cached[page];
}

/* Whether a writer must report the words that it changes. It need not once all pages have. */
static inline bool bs_dense_wants_changes(const struct bs_dense *dense) {
    return dense->unchanged != 0;
}

/* Only if bs_dense_wants_changes said so before this round of changes. */
static inline void bs_dense_note_change(struct bs_dense *dense, uint64_t word) {
    uint8_t *changed = &dense->changed[word / BS_PAGE_WORDS];
    dense->unchanged -= !*changed;
    *changed = 1;
}

void bs_dense_change_all(struct bs_dense *dense);

#endif
