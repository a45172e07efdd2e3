/* Finding, listing and counting the values of one page. */
#include "structures/bitmap/page.h"

/* The place of the first value or run that does not end below `value`. */
static uint32_t place_of(const struct bs_page *page, uint32_t value) {
    uint32_t place = bs_count_below(page->items, page->size, value);
    return page->form == BS_RUNS ? place - place % 2 : place;
}

static uint32_t last_at(const struct bs_page *page, uint32_t place) {
    return page->items[place + page->form - 1];
}

static int32_t search_bits_up(const uint64_t *words, uint32_t from, uint64_t background) {
    uint64_t mask = bs_bits_from(from);
    for (uint32_t i = from / 64; i < BS_PAGE_WORDS; i++, mask = UINT64_MAX)
        if ((words[i] ^ background) & mask)
            return (int32_t)(i * 64 + bs_lowest_bit((words[i] ^ background) & mask));
    return BS_NO_VALUE;
}

static int32_t search_bits_down(const uint64_t *words, uint32_t from, uint64_t background) {
    uint64_t mask = bs_bits_through(from);
    for (uint32_t i = from / 64 + 1; i-- > 0; mask = UINT64_MAX)
        if ((words[i] ^ background) & mask)
            return (int32_t)(i * 64 + bs_highest_bit((words[i] ^ background) & mask));
    return BS_NO_VALUE;
}

int32_t bs_search_up(const struct bs_page *page, uint32_t from, bool is_set) {
    if (page->form == BS_BITS)
        return search_bits_up(page->words, from, is_set ? 0 : UINT64_MAX);
    uint32_t place = place_of(page, from);
    if (is_set)
        return place < page->size ? (int32_t)bs_max(page->items[place], from) : BS_NO_VALUE;
    for (; place < page->size && page->items[place] <= from; place += page->form)
        from = last_at(page, place) + 1;
    return from < BS_PAGE_BITS ? (int32_t)from : BS_NO_VALUE;
}

int32_t bs_search_down(const struct bs_page *page, uint32_t from, bool is_set) {
    if (page->form == BS_BITS)
        return search_bits_down(page->words, from, is_set ? 0 : UINT64_MAX);
    uint32_t place = place_of(page, from);
    bool has_it = place < page->size && page->items[place] <= from;
    if (has_it == is_set)
        return (int32_t)from;
    if (is_set)
        return place > 0 ? page->items[place - 1] : BS_NO_VALUE;
    while (place > 0 && page->items[place - 1] + 1 == page->items[place])
        place -= page->form;
    return page->items[place] > 0 ? page->items[place] - 1 : BS_NO_VALUE;
}

uint32_t bs_page_rank(const struct bs_page *page, uint32_t value) {
    if (page->form == BS_BITS)
        return value ? bs_count_bits_of_run(page->words, 0, value - 1) : 0;
    uint32_t rank = 0;
    for (uint32_t place = 0; place < page->size && page->items[place] < value; place += page->form)
        rank += (uint32_t)bs_min(last_at(page, place) + 1, value) - page->items[place];
    return rank;
}

static uint32_t select_bit(const uint64_t *words, uint32_t rank) {
    uint32_t i = 0;
    while (rank >= bs_popcount(words[i]))
        rank -= bs_popcount(words[i++]);
    uint64_t word = words[i];
    while (rank--)
        word &= word - 1;
    return i * 64 + bs_lowest_bit(word);
}

uint32_t bs_page_select(const struct bs_page *page, uint32_t rank) {
    if (page->form == BS_BITS)
        return select_bit(page->words, rank);
    uint32_t place = 0;
    for (; page->items[place] + rank > last_at(page, place); place += page->form)
        rank -= last_at(page, place) + 1 - page->items[place];
    return page->items[place] + rank;
}

size_t bs_page_list(const struct bs_kernel *kernel, const struct bs_page *page, uint32_t from,
                    uint64_t base, uint64_t *values, size_t capacity) {
    if (page->form == BS_BITS)
        return kernel->list_bits(page->words, from, base, values, capacity);
    size_t count = 0;
    for (uint32_t place = place_of(page, from); place < page->size; place += page->form) {
        for (uint64_t value = bs_max(page->items[place], from); value <= last_at(page, place);
             value++) {
            if (count == capacity)
                return count;
            values[count++] = base + value;
        }
    }
    return count;
}
