/* Reading and changing single bits and ranges. */
#include "structures/bitmap/builder.h"

/* How many of the page's loose values are below this one. */
static size_t rank_among_loose(struct bs_spot spot, uint64_t index) {
    size_t rank = 0;
    while (rank < spot.loose && spot.leaf->entries[spot.index + rank] < bs_loose_entry(index))
        rank++;
    return rank;
}

static bool is_loose_at(struct bs_spot spot, size_t rank, uint64_t index) {
    return rank < spot.loose && spot.leaf->entries[spot.index + rank] == bs_loose_entry(index);
}

bool bitsift_bitmap_get(const bitsift_bitmap *bitmap, uint64_t index) {
    uint64_t page = index / BS_PAGE_BITS;
    const struct bs_container *container = bs_shortcut_to(&bitmap->shortcuts, page);
    if (!container) {
        struct bs_spot spot = bs_find_spot(bitmap, page);
        if (!spot.container)
            return is_loose_at(spot, rank_among_loose(spot, index), index);
        container = spot.container;
    }
    struct bs_page contents = bs_page_in(container);
    return bs_page_has(&contents, index % BS_PAGE_BITS);
}

/* ---- Setting ---- */

/* For a page that has no room for another loose value. */
static bitsift_status gather_loose(bitsift_bitmap *bitmap, struct bs_spot spot, size_t rank,
                                   uint64_t index) {
    enum { COUNT = BS_MAX_LOOSE + 1, CAPACITY = 10 }; /* which the least allocation has room for */
    uint16_t values[COUNT];
    for (size_t i = 0; i < BS_MAX_LOOSE; i++)
        values[i < rank ? i : i + 1] = bs_rest_of_entry(spot.leaf->entries[spot.index + i]);
    values[rank] = (uint16_t)index;
    struct bs_page contents = {.form = BS_VALUES, .count = COUNT, .size = COUNT, .items = values};
    struct bs_container container;
    BS_TRY(bs_make_container(bitmap, &contents, (struct bs_fit){BS_VALUES, COUNT, CAPACITY},
                             &container));
    bitsift_status status = bs_insert_container(bitmap, spot, index / BS_PAGE_BITS, container);
    if (status < 0)
        bs_release_container(bitmap, &container);
    return status;
}

static bitsift_status add_at(bitsift_bitmap *bitmap, struct bs_spot spot, uint64_t index) {
    if (spot.container && spot.container->form == BS_FULL)
        return BITSIFT_NO;
    if (spot.container) {
        bs_note_misses(bitmap, 1);
        return bs_add_to_container(bitmap, spot.container, index % BS_PAGE_BITS);
    }
    size_t rank = rank_among_loose(spot, index);
    if (is_loose_at(spot, rank, index))
        return BITSIFT_NO;
    if (spot.loose < BS_MAX_LOOSE)
        BS_TRY(bs_insert_loose(bitmap, spot, rank, index));
    else
        BS_TRY(gather_loose(bitmap, spot, rank, index));
    return BITSIFT_YES;
}

static bitsift_status count_if_new(bitsift_bitmap *bitmap, uint64_t index, bitsift_status status) {
    if (status == BITSIFT_YES) {
        bitmap->count++;
        bs_note_change(bitmap, index / BS_PAGE_BITS);
    }
    return status;
}

bitsift_status bs_set_at(bitsift_bitmap *bitmap, struct bs_spot spot, uint64_t index) {
    return count_if_new(bitmap, index, add_at(bitmap, spot, index));
}

static bitsift_status set_by_search(bitsift_bitmap *bitmap, uint64_t index) {
    if (index > BITSIFT_BITMAP_MAX)
        return BITSIFT_ERROR_RANGE;
    bs_keep_leaves_short(bitmap);
    return bs_set_at(bitmap, bs_find_spot(bitmap, index / BS_PAGE_BITS), index);
}

bitsift_status bitsift_bitmap_set(bitsift_bitmap *bitmap, uint64_t index) {
    struct bs_container *container = bs_shortcut_to(&bitmap->shortcuts, index / BS_PAGE_BITS);
    if (!container)
        return set_by_search(bitmap, index);
    return count_if_new(bitmap, index,
                        bs_add_to_container(bitmap, container, index % BS_PAGE_BITS));
}

/* ---- Clearing ---- */

bitsift_status bitsift_bitmap_remove(bitsift_bitmap *bitmap, uint64_t index) {
    if (!bitsift_bitmap_get(bitmap, index))
        return BITSIFT_NO;
    uint64_t page = index / BS_PAGE_BITS;
    struct bs_container *container = bs_find_container(bitmap, page);
    if (container && container->form == BS_FULL) {
        BS_TRY(bitsift_bitmap_clear_range(bitmap, index, index + 1));
        return BITSIFT_YES;
    }
    if (container && container->top_rank > 0) {
        BS_TRY(bs_remove_from_container(bitmap, container, index % BS_PAGE_BITS));
    } else {
        struct bs_spot spot = bs_find_spot(bitmap, page);
        if (spot.loose <= 1)
            bs_note_dropped_page(bitmap);
        bs_remove_entry(bitmap, spot, rank_among_loose(spot, index));
    }
    bitmap->count--;
    bs_note_change(bitmap, page);
    return BITSIFT_YES;
}

bitsift_status bitsift_bitmap_clear(bitsift_bitmap *bitmap, uint64_t index) {
    uint64_t limit = bitmap->limit;
    bitmap->limit = UINT64_MAX;
    bitsift_status status = bitsift_bitmap_remove(bitmap, index);
    bitmap->limit = limit;
    return status;
}

bitsift_status bitsift_bitmap_flip(bitsift_bitmap *bitmap, uint64_t index) {
    bitsift_status status = bitsift_bitmap_set(bitmap, index);
    if (status == BITSIFT_NO)
        status = bitsift_bitmap_remove(bitmap, index);
    return status < 0 ? status : BITSIFT_OK;
}

/* ---- Ranges ---- */

void bs_settle_bits(bitsift_bitmap *bitmap, uint64_t page, struct bs_container *container,
                    uint32_t count) {
    bitmap->count = bitmap->count - (container->top_rank + 1U) + count;
    bs_note_change(bitmap, page);
    if (count == 0) {
        bs_note_dropped_page(bitmap);
        bs_remove_entry(bitmap, bs_find_spot(bitmap, page), 0);
        return;
    }
    container->top_rank = (uint16_t)(count - 1);
    bs_shrink_container(bitmap, container);
}

/* Says whether the range lay within one page of bits. */
static bool edit_in_place(bitsift_bitmap *bitmap, uint64_t first, uint64_t last,
                          bitsift_operation operation) {
    uint64_t page = first / BS_PAGE_BITS;
    struct bs_container *container = bs_find_container(bitmap, page);
    if (last / BS_PAGE_BITS != page || !container || container->form != BS_BITS)
        return false;
    uint32_t low = first % BS_PAGE_BITS, high = last % BS_PAGE_BITS;
    uint32_t outside = container->top_rank + 1U - bs_count_bits_of_run(container->words, low, high);
    bs_edit_bits(container->words, operation, low, high);
    bs_settle_bits(bitmap, page, container,
                   outside + bs_count_bits_of_run(container->words, low, high));
    return true;
}

static bitsift_status fill_with_run(bitsift_bitmap *empty, uint64_t first, uint64_t last) {
    struct bs_writer writer;
    bs_start_writing(&writer, empty);
    bs_write_run(&writer, first, last);
    return bs_finish_writing(&writer, BITSIFT_OK);
}

static bitsift_status edit_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                 bitsift_operation operation) {
    if (from > to)
        return BITSIFT_ERROR_ARGUMENT;
    if (from < to && to > BS_BITMAP_END && operation != BITSIFT_ANDNOT)
        return BITSIFT_ERROR_RANGE;
    to = bs_min(to, BS_BITMAP_END);
    if (from >= to || edit_in_place(bitmap, from, to - 1, operation))
        return BITSIFT_OK;
    bitsift_bitmap range = bs_bitmap_like(bitmap);
    range.limit = UINT64_MAX;
    BS_TRY(fill_with_run(&range, from, to - 1));
    bitsift_status status = bitsift_bitmap_combine(bitmap, operation, &range, NULL);
    bitsift_bitmap_clear_all(&range);
    return status;
}

bitsift_status bitsift_bitmap_set_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to) {
    return edit_range(bitmap, from, to, BITSIFT_OR);
}

bitsift_status bitsift_bitmap_clear_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to) {
    return edit_range(bitmap, from, to, BITSIFT_ANDNOT);
}

bitsift_status bitsift_bitmap_flip_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to) {
    return edit_range(bitmap, from, to, BITSIFT_XOR);
}
