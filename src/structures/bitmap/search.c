/* Finding, listing and counting bits. */
#include "structures/bitmap/walk.h"

/* The part of `index` that lies in the walk's page, which may be a later one. */
static uint32_t offset_in_page(const struct bs_walk *walk, uint64_t index) {
    return walk->page == index / BS_PAGE_BITS ? index % BS_PAGE_BITS : 0;
}

uint64_t bitsift_bitmap_next_set(const bitsift_bitmap *bitmap, uint64_t from) {
    struct bs_walk walk;
    for (bs_start_walk_at(&walk, bitmap, from / BS_PAGE_BITS); !bs_has_ended(&walk);
         bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        int32_t found = bs_search_up(&page, offset_in_page(&walk, from), true);
        if (found != BS_NO_VALUE)
            return walk.page * BS_PAGE_BITS + (uint32_t)found;
    }
    return BITSIFT_NO_INDEX;
}

uint64_t bitsift_bitmap_next_clear(const bitsift_bitmap *bitmap, uint64_t from) {
    struct bs_walk walk;
    for (bs_start_walk_at(&walk, bitmap, from / BS_PAGE_BITS);
         !bs_has_ended(&walk) && walk.page == from / BS_PAGE_BITS; bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        int32_t found = bs_search_up(&page, from % BS_PAGE_BITS, false);
        if (found != BS_NO_VALUE)
            return walk.page * BS_PAGE_BITS + (uint32_t)found;
        from = bs_end_of_pages(&walk) * BS_PAGE_BITS;
    }
    return from;
}

/* The last index of the nearest page that the bitmap has before this one, or BITSIFT_NO_INDEX. */
static uint64_t end_of_earlier_page(const bitsift_bitmap *bitmap, uint64_t page) {
    if (page == 0 || bitmap->leaves.count == 0)
        return BITSIFT_NO_INDEX;
    const struct bs_leaf *leaf = bs_find_leaf(bitmap->leaves.items, bitmap->leaves.count, page - 1);
    size_t earlier = bs_count_earlier(leaf->entries, leaf->size, page);
    if (earlier == 0)
        return BITSIFT_NO_INDEX;
    return bs_end_of_entry(leaf, leaf->entries[earlier - 1]) * BS_PAGE_BITS - 1;
}

/* Starts a walk at the page of the index, and says whether the bitmap has that page. */
static bool finds_page_of(struct bs_walk *walk, const bitsift_bitmap *bitmap, uint64_t index) {
    bs_start_walk_at(walk, bitmap, index / BS_PAGE_BITS);
    return !bs_has_ended(walk) && walk->page == index / BS_PAGE_BITS;
}

uint64_t bitsift_bitmap_previous_set(const bitsift_bitmap *bitmap, uint64_t from) {
    for (from = bs_min(from, BITSIFT_BITMAP_MAX); from != BITSIFT_NO_INDEX;
         from = end_of_earlier_page(bitmap, from / BS_PAGE_BITS)) {
        struct bs_walk walk;
        if (!finds_page_of(&walk, bitmap, from))
            continue;
        struct bs_page page = bs_page_at(&walk);
        int32_t found = bs_search_down(&page, from % BS_PAGE_BITS, true);
        if (found != BS_NO_VALUE)
            return walk.page * BS_PAGE_BITS + (uint32_t)found;
    }
    return BITSIFT_NO_INDEX;
}

uint64_t bitsift_bitmap_previous_clear(const bitsift_bitmap *bitmap, uint64_t from) {
    struct bs_walk walk;
    while (finds_page_of(&walk, bitmap, from)) {
        struct bs_page page = bs_page_at(&walk);
        int32_t found = bs_search_down(&page, from % BS_PAGE_BITS, false);
        if (found != BS_NO_VALUE)
            return walk.page * BS_PAGE_BITS + (uint32_t)found;
        /* Below page 0 this wraps around to BITSIFT_NO_INDEX. */
        from = bs_page_of_entry(*walk.entry) * BS_PAGE_BITS - 1;
    }
    return from;
}

size_t bitsift_bitmap_list(const bitsift_bitmap *bitmap, uint64_t from, uint64_t *indexes,
                           size_t capacity) {
    size_t count = 0;
    struct bs_walk walk;
    for (bs_start_walk_at(&walk, bitmap, from / BS_PAGE_BITS);
         !bs_has_ended(&walk) && count < capacity; bs_skip_to(&walk, walk.page + 1)) {
        struct bs_page page = bs_page_at(&walk);
        count += bs_page_list(bitmap->kernel, &page, offset_in_page(&walk, from),
                              walk.page * BS_PAGE_BITS, indexes + count, capacity - count);
    }
    return count;
}

uint64_t bitsift_bitmap_length(const bitsift_bitmap *bitmap) {
    uint64_t highest = bitsift_bitmap_previous_set(bitmap, BITSIFT_BITMAP_MAX);
    return highest == BITSIFT_NO_INDEX ? 0 : highest + 1;
}

uint64_t bitsift_bitmap_count(const bitsift_bitmap *bitmap) {
    return bitmap->count;
}

uint64_t bitsift_bitmap_rank(const bitsift_bitmap *bitmap, uint64_t index) {
    uint64_t rank = 0, last_page = index / BS_PAGE_BITS;
    struct bs_walk walk;
    for (bs_start_walk(&walk, bitmap); !bs_has_ended(&walk) && walk.page <= last_page;
         bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        uint64_t end = bs_end_of_pages(&walk);
        rank += page.count * (bs_min(end, last_page) - walk.page);
        if (end > last_page)
            rank += bs_page_rank(&page, index % BS_PAGE_BITS);
    }
    return rank;
}

uint64_t bitsift_bitmap_select(const bitsift_bitmap *bitmap, uint64_t rank) {
    struct bs_walk walk;
    for (bs_start_walk(&walk, bitmap); !bs_has_ended(&walk); bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        uint64_t count = page.count * (bs_end_of_pages(&walk) - walk.page);
        if (rank < count)
            return (walk.page + rank / page.count) * BS_PAGE_BITS +
                   bs_page_select(&page, (uint32_t)(rank % page.count));
        rank -= count;
    }
    return BITSIFT_NO_INDEX;
}
