/* A container's life, and changes of single values in one. Its form is chosen again whenever its
 * list has no more room, or far too much. */
#include "structures/bitmap/bitmap.h"

#include <string.h>

static size_t list_bytes(uint32_t capacity) {
    return sizeof(struct bs_items) + capacity * sizeof(uint16_t);
}

struct bs_fit bs_best_fit(const bitsift_bitmap *bitmap, const struct bs_page *page) {
    struct bs_fit fit;
    fit.form = bs_best_form(bitmap->kernel, page, &fit.size);
    fit.capacity = fit.size;
    return fit;
}

static bitsift_status make_bits(bitsift_bitmap *bitmap, const struct bs_page *page,
                                struct bs_container *container) {
    if (bitmap->bytes + BS_PAGE_BYTES > bitmap->limit)
        return BITSIFT_ERROR_TOO_LARGE;
    container->words = bs_pool_take(&bitmap->pool, &bitmap->allocator);
    if (!container->words)
        return BITSIFT_ERROR_MEMORY;
    bitmap->bytes += BS_PAGE_BYTES;
    bs_write_bits(page, container->words);
    return BITSIFT_OK;
}

bitsift_status bs_make_container(bitsift_bitmap *bitmap, const struct bs_page *page,
                                 struct bs_fit fit, struct bs_container *container) {
    *container =
        (struct bs_container){.top_rank = (uint16_t)(page->count - 1), .form = (uint8_t)fit.form};
    if (fit.form == BS_BITS)
        return make_bits(bitmap, page, container);
    void *memory;
    BS_TRY(bs_take_memory(bitmap, list_bytes(fit.capacity), &memory));
    container->list = memory;
    container->list->size = (uint16_t)fit.size;
    container->list->capacity = (uint16_t)fit.capacity;
    bs_write_list(page, fit.form, container->list->items);
    return BITSIFT_OK;
}

uint64_t bs_container_bytes(const struct bs_container *container) {
    if (container->form == BS_FULL)
        return 0;
    return container->form == BS_BITS ? BS_PAGE_BYTES : list_bytes(container->list->capacity);
}

void bs_release_container(bitsift_bitmap *bitmap, const struct bs_container *container) {
    if (container->form == BS_BITS) {
        bs_pool_return(&bitmap->pool, container->words);
        bitmap->bytes -= BS_PAGE_BYTES;
    } else if (container->form != BS_FULL) {
        bs_give_memory(bitmap, container->list, bs_container_bytes(container));
    }
}

static bitsift_status refit(bitsift_bitmap *bitmap, struct bs_container *container,
                            struct bs_fit fit) {
    struct bs_page page = bs_page_in(container);
    struct bs_container made;
    BS_TRY(bs_make_container(bitmap, &page, fit, &made));
    bs_release_container(bitmap, container);
    *container = made;
    return BITSIFT_OK;
}

void bs_shrink_container(bitsift_bitmap *bitmap, struct bs_container *container) {
    struct bs_page page = bs_page_in(container);
    bool is_roomy = page.form == BS_BITS ? page.count <= BS_QUICK_ITEMS / 2
                                         : page.size + 4 < container->list->capacity / 4U;
    if (is_roomy)
        (void)refit(bitmap, container, bs_best_fit(bitmap, &page));
}

/* Speed may take only half of the memory, so that it does not crowd out values. */
static bool can_be_quick(const bitsift_bitmap *bitmap) {
    return bitmap->bytes + BS_PAGE_BYTES <= bitmap->max_bytes / 2;
}

void bs_make_quick(bitsift_bitmap *bitmap, struct bs_container *container) {
    if (container && container->form == BS_VALUES && can_be_quick(bitmap))
        (void)refit(bitmap, container, (struct bs_fit){.form = BS_BITS});
}

/* Makes room for one more run, in whatever form is then best. */
static bitsift_status enlarge(bitsift_bitmap *bitmap, struct bs_container *container,
                              bool is_at_end) {
    struct bs_page page = bs_page_in(container);
    struct bs_fit fit = bs_best_fit(bitmap, &page);
    /* A short list that is changed at random is likely to grow on, so it takes larger steps. */
    if (!is_at_end && fit.size + fit.form <= BS_QUICK_ITEMS)
        fit.capacity = (uint32_t)bs_min(3 * fit.size + 2, BS_QUICK_ITEMS);
    else
        fit.capacity = (uint32_t)bs_min(fit.size + fit.size / 4 + 4, BS_MAX_ITEMS);
    bool is_slow = !is_at_end && fit.size >= BS_QUICK_ITEMS;
    if (fit.size + fit.form > BS_MAX_ITEMS || (is_slow && can_be_quick(bitmap)))
        fit.form = BS_BITS;
    return refit(bitmap, container, fit);
}

static bool has_room(const struct bs_container *container) {
    return container->list->size + container->form <= container->list->capacity;
}

static void open_gap(struct bs_items *list, uint32_t place, uint32_t size) {
    uint16_t *at = list->items + place;
    if (place < list->size)
        memmove(at + size, at, (list->size - place) * sizeof *at);
    list->size = (uint16_t)(list->size + size);
}

static void close_gap(struct bs_items *list, uint32_t place, uint32_t size) {
    uint16_t *at = list->items + place;
    list->size = (uint16_t)(list->size - size);
    memmove(at, at + size, (list->size - place) * sizeof *at);
}

/* Says whether the value, which goes between two runs, touched either. */
static bool extend_run(struct bs_items *list, uint32_t place, uint32_t value) {
    uint16_t *items = list->items;
    bool touches_before = place > 0 && items[place - 1] + 1U == value;
    bool touches_after = place < list->size && items[place] == value + 1;
    if (touches_before && touches_after)
        close_gap(list, place - 1, 2);
    else if (touches_before)
        items[place - 1] = (uint16_t)value;
    else if (touches_after)
        items[place] = (uint16_t)value;
    return touches_before || touches_after;
}

static bitsift_status add_to_bits(struct bs_container *container, uint32_t value) {
    uint64_t *word = &container->words[value / 64], before = *word;
    *word |= UINT64_C(1) << value % 64;
    bool is_new = *word != before;
    container->top_rank = (uint16_t)(container->top_rank + is_new);
    return is_new ? BITSIFT_YES : BITSIFT_NO;
}

bitsift_status bs_add_to_container(bitsift_bitmap *bitmap, struct bs_container *container,
                                   uint32_t value) {
    if (container->form == BS_BITS)
        return add_to_bits(container, value);
    struct bs_items *list = container->list;
    bool is_at_end = value > list->items[list->size - 1], has_runs = container->form == BS_RUNS;
    uint32_t place = is_at_end ? list->size : bs_count_below(list->items, list->size, value);
    if (!is_at_end && (list->items[place] == value || (has_runs && place % 2 == 1)))
        return BITSIFT_NO;
    if (!has_runs || !extend_run(list, place, value)) {
        if (!has_room(container)) {
            BS_TRY(enlarge(bitmap, container, is_at_end));
            return bs_add_to_container(bitmap, container, value);
        }
        open_gap(list, place, container->form);
        list->items[place] = list->items[place + has_runs] = (uint16_t)value;
    }
    container->top_rank++;
    return BITSIFT_YES;
}

/* Says whether there was room to do it. */
static bool remove_from_list(struct bs_container *container, uint32_t value) {
    struct bs_items *list = container->list;
    uint32_t width = container->form;
    uint32_t place = bs_count_below(list->items, list->size, value) / width * width;
    uint16_t *first = &list->items[place], *last = first + width - 1;
    if (*first == *last) {
        close_gap(list, place, width);
    } else if (*first == value) {
        ++*first;
    } else if (*last == value) {
        --*last;
    } else if (has_room(container)) {
        open_gap(list, place + 1, 2);
        first[1] = (uint16_t)(value - 1);
        first[2] = (uint16_t)(value + 1);
    } else {
        return false;
    }
    return true;
}

bitsift_status bs_remove_from_container(bitsift_bitmap *bitmap, struct bs_container *container,
                                        uint32_t value) {
    while (container->form != BS_BITS && !remove_from_list(container, value))
        BS_TRY(enlarge(bitmap, container, false));
    if (container->form == BS_BITS)
        container->words[value / 64] &= ~(UINT64_C(1) << value % 64);
    container->top_rank--;
    bs_shrink_container(bitmap, container);
    return BITSIFT_YES;
}
