/* One stage's bits: an array in memory or, until enough keys need them, pages in a file. */
#ifndef BS_BITS_H
#define BS_BITS_H

#include "base/arithmetic.h"
#include "base/memory.h"

/* Where stored pages come from. */
struct bs_page_source {
    /* BITSIFT_ERROR_DAMAGED if the source ends first; it has then read what there was. */
    bitsift_status (*read)(struct bs_page_source *source, uint64_t offset, void *into, size_t size);
    /* A copy-on-write view, or NULL with errno set. Leave it NULL to have the bits copied. */
    uint64_t *(*map)(struct bs_page_source *source, uint64_t offset, size_t size);
    void (*unmap)(uint64_t *words, size_t size);
};

struct bs_bits {
    const bitsift_allocator *allocator;
    uint64_t bytes;  /* whole lines */
    uint64_t *words; /* NULL until loaded */
    void (*unmap)(uint64_t *words, size_t size);

    /* Until loaded. */
    struct bs_page_source *source;
    uint64_t home_offset; /* where the whole stage was first written */
    uint64_t *checksums;
    uint64_t *moved_to; /* 0 for a page that is still there */
    uint64_t **cached;  /* by page */
    struct bs_cached_page *cached_list;
    uint64_t demand; /* lines asked for so far */

    /* A flag for each page changed since the last commit. NULL means that all were. */
    uint8_t *changed;
    uint64_t unchanged;
};

/* With a source the caller goes on to say where the pages are; without one the bits are zero. */
bitsift_status bs_bits_init(struct bs_bits *bits, const bitsift_allocator *allocator,
                            uint64_t bytes, struct bs_page_source *source);
void bs_bits_release(struct bs_bits *bits);

bitsift_status bs_bits_load(struct bs_bits *bits);
/* Notes that `lines` more lines are wanted, and loads everything once that is the cheaper way. */
bitsift_status bs_bits_expect(struct bs_bits *bits, uint64_t lines);
/* For bits that are not loaded: makes bs_bits_page work for one page. */
bitsift_status bs_bits_cache_page(struct bs_bits *bits, uint64_t page);

/* Starts afresh with no page changed. Without memory for that, all pages count as changed. */
void bs_bits_track_changes(struct bs_bits *bits);
void bs_bits_change_all(struct bs_bits *bits);

static inline uint64_t bs_whole_lines(uint64_t bytes) {
    return bs_divide_up(bytes, BS_LINE_BYTES) * BS_LINE_BYTES;
}

static inline uint64_t bs_bits_pages(const struct bs_bits *bits) {
    return bs_divide_up(bits->bytes, BS_PAGE_BYTES);
}

/* Only the last page can be short. */
static inline size_t bs_bits_page_size(const struct bs_bits *bits, uint64_t page) {
    return bs_min(bits->bytes - page * BS_PAGE_BYTES, BS_PAGE_BYTES);
}

static inline uint64_t *bs_bits_page(const struct bs_bits *bits, uint64_t page) {
    return bits->words ? bits->words + page * BS_PAGE_WORDS : bits->cached[page];
}

static inline bool bs_bits_page_changed(const struct bs_bits *bits, uint64_t page) {
    return !bits->changed || bits->changed[page];
}

/* Only while `unchanged` is not zero. */
static inline void bs_bits_note_change(struct bs_bits *bits, uint64_t word_offset) {
    uint8_t *changed = &bits->changed[word_offset / BS_PAGE_WORDS];
    bits->unchanged -= !*changed;
    *changed = 1;
}

#endif
