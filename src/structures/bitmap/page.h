/* One page of a bitmap: the values that share all but their low 16 bits. Within a page, a value is
 * just those bits.
 *
 * A page has one of three forms, which are those of Roaring. Two are lists of rising halfwords: the
 * values themselves, or the first and last value of each run. The third is 8 KiB of bits. */
#ifndef BS_PAGE_H
#define BS_PAGE_H

#include "kernels/kernels.h"

enum {
    BS_PAGE_BITS = BS_PAGE_BYTES * 8,
    BS_MAX_ITEMS = BS_PAGE_BYTES / 2, /* a longer list would be larger than the bits */
    BS_NO_VALUE = -1,
};

/* A list's number is also the halfwords that it has for each run. BS_FULL is only for containers.
 */
enum bs_form { BS_VALUES = 1, BS_RUNS = 2, BS_BITS = 3, BS_FULL = 4 };

/* It owns no memory. In the form BS_RUNS, no two runs touch. */
struct bs_page {
    enum bs_form form;
    uint32_t count; /* of values */
    uint32_t size;  /* of a list, in halfwords */
    union {
        const uint16_t *items;
        const uint64_t *words;
    };
};

extern const struct bs_page bs_full_page;

/* Room for a page that is being worked out. Its list may be twice as long as one that is kept. */
struct bs_page_room {
    _Alignas(BS_CACHE_LINE_BYTES) uint64_t words[BS_PAGE_WORDS];
    uint16_t items[2 * BS_MAX_ITEMS + BS_LIST_SLACK];
};

static inline struct bs_list bs_list_of(const struct bs_page *page) {
    return (struct bs_list){page->items, page->size, page->form};
}

static inline struct bs_page bs_page_of_bits(const uint64_t *words, uint64_t count) {
    return (struct bs_page){.form = BS_BITS, .count = (uint32_t)count, .words = words};
}

/* How many of the items, of which there is at least one, are below the value. */
static inline uint32_t bs_count_below(const uint16_t *items, uint32_t size, uint32_t value) {
    uint32_t start = 0;
    while (size > 1) {
        uint32_t half = size / 2;
        start += items[start + half - 1] < value ? half : 0;
        size -= half;
    }
    return start + (items[start] < value);
}

static inline bool bs_page_has(const struct bs_page *page, uint32_t value) {
    if (page->form == BS_BITS)
        return page->words[value / 64] >> value % 64 & 1;
    uint32_t place = bs_count_below(page->items, page->size, value);
    bool is_inside_run = page->form == BS_RUNS && place % 2 == 1;
    return is_inside_run || (place < page->size && page->items[place] == value);
}

/* ---- page_search.c ---- */

/* The nearest value, starting at `from` itself, that the page has or, if not `is_set`, lacks.
 * Otherwise BS_NO_VALUE. */
int32_t bs_search_up(const struct bs_page *page, uint32_t from, bool is_set);
int32_t bs_search_down(const struct bs_page *page, uint32_t from, bool is_set);

uint32_t bs_page_rank(const struct bs_page *page, uint32_t value);
/* The rank must be below the count. */
uint32_t bs_page_select(const struct bs_page *page, uint32_t rank);
/* Writes up to `capacity` values from `from` on, each with `base` added, and returns how many. */
size_t bs_page_list(const struct bs_kernel *kernel, const struct bs_page *page, uint32_t from,
                    uint64_t base, uint64_t *values, size_t capacity);

/* ---- page_forms.c ---- */

/* Reads a page of any form as runs that do not touch. Start with only `page` set. */
struct bs_runs {
    const struct bs_page *page;
    uint32_t at; /* the next item or bit */
    uint32_t first, last;
};

bool bs_next_run(struct bs_runs *runs);

/* The smallest form for the page. `size` gets the halfwords of that, if it is a list. */
enum bs_form bs_best_form(const struct bs_kernel *kernel, const struct bs_page *page,
                          uint32_t *size);
void bs_write_list(const struct bs_page *page, enum bs_form form, uint16_t *items);
void bs_write_bits(const struct bs_page *page, uint64_t *words);
/* The page's own bits, or else a copy in `room`. */
const uint64_t *bs_bits_of(const struct bs_page *page, uint64_t *room);

/* Applies OR, XOR or ANDNOT between the bits and one run. */
void bs_edit_bits(uint64_t *words, bitsift_operation operation, uint32_t first, uint32_t last);
uint32_t bs_count_bits_of_run(const uint64_t *words, uint32_t first, uint32_t last);

/* ---- page_algebra.c ---- */

/* The result lies in `room`, and need not have its best form. */
struct bs_page bs_combine_pages(const struct bs_kernel *kernel, const struct bs_page *a,
                                bitsift_operation operation, const struct bs_page *b,
                                struct bs_page_room *room);
uint32_t bs_count_shared(const struct bs_kernel *kernel, const struct bs_page *a,
                         const struct bs_page *b);

/* The bits of a word from `from` % 64 upward. */
static inline uint64_t bs_bits_from(uint64_t from) {
    return UINT64_MAX << from % 64;
}

/* The bits of a word from `last` % 64 downward. */
static inline uint64_t bs_bits_through(uint64_t last) {
    return UINT64_MAX >> (63 - last % 64);
}

#endif
