/* Operations on two pages. Two lists that are short enough give a list, and all else goes through
 * bits. */
#include "structures/bitmap/page.h"

/* ---- The union of two lists ---- */

static struct bs_page unite_lists(const struct bs_kernel *kernel, const struct bs_page *a,
                                  const struct bs_page *b, struct bs_page_room *room) {
    uint16_t items[2 * BS_MAX_ITEMS];
    struct bs_page widened = {.form = BS_RUNS, .items = items};
    if (a->form != b->form) {
        const struct bs_page *values = a->form == BS_VALUES ? a : b;
        const struct bs_page *runs = a->form == BS_VALUES ? b : a;
        for (struct bs_runs each = {.page = values}; bs_next_run(&each);) {
            items[widened.size++] = (uint16_t)each.first;
            items[widened.size++] = (uint16_t)each.last;
        }
        widened.count = values->count;
        a = runs;
        b = &widened;
    }
    struct bs_list_result united = kernel->unite_lists(bs_list_of(a), bs_list_of(b), room->items);
    return (struct bs_page){.form = a->form,
                            .count = a->count + b->count - united.shared,
                            .size = united.size,
                            .items = room->items};
}

/* ---- XOR and ANDNOT of two lists ---- */

/* Reads a list as the places where it changes between clear and set. */
struct edges {
    struct bs_runs runs;
    bool is_set;
    uint32_t next; /* UINT32_MAX after the last */
};

static void find_next_edge(struct edges *edges) {
    if (edges->is_set)
        edges->next = edges->runs.last + 1;
    else
        edges->next = bs_next_run(&edges->runs) ? edges->runs.first : UINT32_MAX;
}

static void pass_edge(struct edges *edges, uint32_t at) {
    if (edges->next != at)
        return;
    edges->is_set = !edges->is_set;
    find_next_edge(edges);
}

static struct bs_page subtract_lists(const struct bs_page *a, bitsift_operation operation,
                                     const struct bs_page *b, uint16_t *items) {
    struct bs_page result = {.form = BS_RUNS, .items = items};
    struct edges ours = {.runs.page = a}, theirs = {.runs.page = b};
    find_next_edge(&ours);
    find_next_edge(&theirs);
    bool was_set = false;
    for (uint32_t at; (at = (uint32_t)bs_min(ours.next, theirs.next)) != UINT32_MAX;) {
        pass_edge(&ours, at);
        pass_edge(&theirs, at);
        bool is_set = ours.is_set != theirs.is_set && (ours.is_set || operation == BITSIFT_XOR);
        if (is_set && !was_set)
            items[result.size++] = (uint16_t)at;
        if (was_set && !is_set) {
            result.count += at - items[result.size - 1];
            items[result.size++] = (uint16_t)(at - 1);
        }
        was_set = is_set;
    }
    return result;
}

/* ---- Any two pages ---- */

static bool are_short_lists(const struct bs_page *a, const struct bs_page *b) {
    if (a->form == BS_BITS || b->form == BS_BITS)
        return false;
    /* The result has no more runs than the two have together. */
    return (a->size >> (a->form - 1)) + (b->size >> (b->form - 1)) <= BS_MAX_ITEMS;
}

struct bs_page bs_combine_pages(const struct bs_kernel *kernel, const struct bs_page *a,
                                bitsift_operation operation, const struct bs_page *b,
                                struct bs_page_room *room) {
    if (!are_short_lists(a, b)) {
        _Alignas(BS_CACHE_LINE_BYTES) uint64_t spare[BS_PAGE_WORDS];
        const uint64_t *ours = bs_bits_of(a, room->words), *theirs = bs_bits_of(b, spare);
        uint64_t count = kernel->combine(operation, ours, theirs, room->words, BS_PAGE_CACHE_LINES);
        return bs_page_of_bits(room->words, count);
    }
    if (operation == BITSIFT_OR)
        return unite_lists(kernel, a, b, room);
    if (operation != BITSIFT_AND)
        return subtract_lists(a, operation, b, room->items);
    struct bs_list_result both = kernel->intersect_lists(bs_list_of(a), bs_list_of(b), room->items);
    return (struct bs_page){
        .form = BS_RUNS, .count = both.shared, .size = both.size, .items = room->items};
}

static uint32_t count_list_in_bits(const struct bs_page *list, const uint64_t *words) {
    const uint16_t *items = list->items;
    uint32_t count = 0;
    for (size_t i = 0; i < list->size; i += list->form) {
        if (list->form == BS_VALUES)
            count += words[items[i] / 64] >> items[i] % 64 & 1;
        else
            count += bs_count_bits_of_run(words, items[i], items[i + 1]);
    }
    return count;
}

uint32_t bs_count_shared(const struct bs_kernel *kernel, const struct bs_page *a,
                         const struct bs_page *b) {
    if (a->form == BS_BITS && b->form == BS_BITS)
        return (uint32_t)kernel->combine(BITSIFT_AND, a->words, b->words, NULL,
                                         BS_PAGE_CACHE_LINES);
    if (a->form == BS_BITS)
        return count_list_in_bits(b, a->words);
    if (b->form == BS_BITS)
        return count_list_in_bits(a, b->words);
    return kernel->intersect_lists(bs_list_of(a), bs_list_of(b), NULL).shared;
}
