/* From one form of a page to another. */
#include "structures/bitmap/page.h"

#include <string.h>

const struct bs_page bs_full_page = {
    .form = BS_RUNS, .count = BS_PAGE_BITS, .size = 2, .items = (const uint16_t[]){0, UINT16_MAX}};

static bool next_run_of_bits(struct bs_runs *runs) {
    int32_t first =
        runs->at < BS_PAGE_BITS ? bs_search_up(runs->page, runs->at, true) : BS_NO_VALUE;
    if (first == BS_NO_VALUE)
        return false;
    int32_t end = bs_search_up(runs->page, (uint32_t)first, false);
    runs->at = end == BS_NO_VALUE ? BS_PAGE_BITS : (uint32_t)end;
    runs->first = (uint32_t)first;
    runs->last = runs->at - 1;
    return true;
}

bool bs_next_run(struct bs_runs *runs) {
    const struct bs_page *page = runs->page;
    if (page->form == BS_BITS)
        return next_run_of_bits(runs);
    if (runs->at == page->size)
        return false;
    runs->first = page->items[runs->at];
    do
        runs->at += page->form;
    while (runs->at < page->size && page->items[runs->at] == page->items[runs->at - 1] + 1);
    runs->last = page->items[runs->at - 1];
    return true;
}

/* The count may stop anywhere past that of the longest list. */
static uint32_t count_runs(const struct bs_kernel *kernel, const struct bs_page *page) {
    if (page->form == BS_BITS)
        return kernel->count_runs(page->words, BS_MAX_ITEMS / 2);
    if (page->form == BS_RUNS)
        return page->size / 2;
    uint16_t joins = 0;
    for (size_t i = 1; i < page->size; i++)
        joins = (uint16_t)(joins + (page->items[i] == (uint16_t)(page->items[i - 1] + 1)));
    return page->size - joins;
}

enum bs_form bs_best_form(const struct bs_kernel *kernel, const struct bs_page *page,
                          uint32_t *size) {
    *size = (uint32_t)bs_min(2 * count_runs(kernel, page), page->count);
    if (*size > BS_MAX_ITEMS)
        return BS_BITS;
    return *size == page->count ? BS_VALUES : BS_RUNS;
}

void bs_write_list(const struct bs_page *page, enum bs_form form, uint16_t *items) {
    if (page->form == form) {
        memcpy(items, page->items, page->size * sizeof *items);
        return;
    }
    if (page->form == BS_BITS && form == BS_VALUES) {
        for (size_t i = 0; i < BS_PAGE_WORDS; i++)
            for (uint64_t word = page->words[i]; word; word &= word - 1)
                *items++ = (uint16_t)(i * 64 + bs_lowest_bit(word));
        return;
    }
    for (struct bs_runs runs = {.page = page}; bs_next_run(&runs);) {
        if (form == BS_RUNS) {
            *items++ = (uint16_t)runs.first;
            *items++ = (uint16_t)runs.last;
            continue;
        }
        for (uint32_t value = runs.first; value <= runs.last; value++)
            *items++ = (uint16_t)value;
    }
}

void bs_write_bits(const struct bs_page *page, uint64_t *words) {
    if (page->form == BS_BITS) {
        memcpy(words, page->words, BS_PAGE_BYTES);
        return;
    }
    memset(words, 0, BS_PAGE_BYTES);
    const uint16_t *items = page->items;
    for (size_t i = 0; i < page->size; i += page->form) {
        if (page->form == BS_VALUES)
            words[items[i] / 64] |= UINT64_C(1) << items[i] % 64;
        else
            bs_edit_bits(words, BITSIFT_OR, items[i], items[i + 1]);
    }
}

const uint64_t *bs_bits_of(const struct bs_page *page, uint64_t *room) {
    if (page->form == BS_BITS)
        return page->words;
    bs_write_bits(page, room);
    return room;
}

static uint64_t mask_of_run(size_t word, uint32_t first, uint32_t last) {
    return (word == first / 64 ? bs_bits_from(first) : UINT64_MAX) &
           (word == last / 64 ? bs_bits_through(last) : UINT64_MAX);
}

void bs_edit_bits(uint64_t *words, bitsift_operation operation, uint32_t first, uint32_t last) {
    for (size_t i = first / 64; i <= last / 64; i++) {
        uint64_t mask = mask_of_run(i, first, last);
        if (operation == BITSIFT_OR)
            words[i] |= mask;
        else if (operation == BITSIFT_XOR)
            words[i] ^= mask;
        else
            words[i] &= ~mask;
    }
}

uint32_t bs_count_bits_of_run(const uint64_t *words, uint32_t first, uint32_t last) {
    uint32_t count = 0;
    for (size_t i = first / 64; i <= last / 64; i++)
        count += bs_popcount(words[i] & mask_of_run(i, first, last));
    return count;
}
