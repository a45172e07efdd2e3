/* Finding, listing and counting bits. */
#include "structures/bitmap/bitmap.h"

static uint64_t index_of(uint64_t page, size_t word, unsigned bit) {
    return page * BS_PAGE_BITS + word * 64 + bit;
}

/* Each searches one page for a bit that differs from `background`, from `from` or, if that lies in
 * another page, from the page's edge. */
static uint64_t search_up(const uint64_t *words, uint64_t page, uint64_t from,
                          uint64_t background) {
    from = bs_max(from, page * BS_PAGE_BITS) % BS_PAGE_BITS;
    uint64_t mask = bs_bits_from(from);
    for (size_t i = from / 64; i < BS_PAGE_WORDS; i++, mask = UINT64_MAX)
        if ((words[i] ^ background) & mask)
            return index_of(page, i, bs_lowest_bit((words[i] ^ background) & mask));
    return BITSIFT_NO_INDEX;
}

static uint64_t search_down(const uint64_t *words, uint64_t page, uint64_t from,
                            uint64_t background) {
    from = bs_min(from, (page + 1) * BS_PAGE_BITS - 1) % BS_PAGE_BITS;
    uint64_t mask = bs_bits_through(from);
    for (size_t i = from / 64 + 1; i-- > 0; mask = UINT64_MAX)
        if ((words[i] ^ background) & mask)
            return index_of(page, i, bs_highest_bit((words[i] ^ background) & mask));
    return BITSIFT_NO_INDEX;
}

uint64_t bitsift_bitmap_next_set(const bitsift_bitmap *bitmap, uint64_t from) {
    BS_FOR_EACH_PAGE (page, &bitmap->pages, from / BS_PAGE_BITS) {
        uint64_t found = search_up(bs_page_at(&bitmap->pages, page), page, from, 0);
        if (found != BITSIFT_NO_INDEX)
            return found;
    }
    return BITSIFT_NO_INDEX;
}

uint64_t bitsift_bitmap_next_clear(const bitsift_bitmap *bitmap, uint64_t from) {
    for (uint64_t page = from / BS_PAGE_BITS;; page++) {
        const uint64_t *words = bs_page_at(&bitmap->pages, page);
        if (!words)
            return bs_max(from, page * BS_PAGE_BITS);
        uint64_t found = search_up(words, page, from, UINT64_MAX);
        if (found != BITSIFT_NO_INDEX)
            return found;
    }
}

uint64_t bitsift_bitmap_previous_set(const bitsift_bitmap *bitmap, uint64_t from) {
    uint64_t page = bs_previous_page(&bitmap->pages, from / BS_PAGE_BITS);
    while (page != BS_NO_PAGE) {
        uint64_t found = search_down(bs_page_at(&bitmap->pages, page), page, from, 0);
        if (found != BITSIFT_NO_INDEX || page == 0)
            return found;
        page = bs_previous_page(&bitmap->pages, page - 1);
    }
    return BITSIFT_NO_INDEX;
}

uint64_t bitsift_bitmap_previous_clear(const bitsift_bitmap *bitmap, uint64_t from) {
    for (uint64_t page = from / BS_PAGE_BITS + 1; page-- > 0;) {
        const uint64_t *words = bs_page_at(&bitmap->pages, page);
        if (!words)
            return bs_min(from, page * BS_PAGE_BITS + (BS_PAGE_BITS - 1));
        uint64_t found = search_down(words, page, from, UINT64_MAX);
        if (found != BITSIFT_NO_INDEX)
            return found;
    }
    return BITSIFT_NO_INDEX;
}

size_t bitsift_bitmap_list(const bitsift_bitmap *bitmap, uint64_t from, uint64_t *indexes,
                           size_t capacity) {
    size_t count = 0;
    BS_FOR_EACH_PAGE (page, &bitmap->pages, from / BS_PAGE_BITS) {
        const uint64_t *words = bs_page_at(&bitmap->pages, page);
        uint64_t start = bs_max(from, page * BS_PAGE_BITS) % BS_PAGE_BITS;
        uint64_t mask = bs_bits_from(start);
        for (size_t i = start / 64; i < BS_PAGE_WORDS; i++, mask = UINT64_MAX) {
            for (uint64_t word = words[i] & mask; word; word &= word - 1) {
                if (count == capacity)
                    return count;
                indexes[count++] = index_of(page, i, bs_lowest_bit(word));
            }
        }
    }
    return count;
}

uint64_t bitsift_bitmap_length(const bitsift_bitmap *bitmap) {
    uint64_t highest = bitsift_bitmap_previous_set(bitmap, BITSIFT_BITMAP_MAX);
    return highest == BITSIFT_NO_INDEX ? 0 : highest + 1;
}

static uint64_t count_page(const bitsift_bitmap *bitmap, uint64_t page) {
    return bitmap->kernel->count_bits(bs_page_at(&bitmap->pages, page), BS_PAGE_CACHE_LINES);
}

uint64_t bitsift_bitmap_rank(const bitsift_bitmap *bitmap, uint64_t index) {
    uint64_t rank = 0, last_page = index / BS_PAGE_BITS;
    BS_FOR_EACH_PAGE (page, &bitmap->pages, 0) {
        if (page >= last_page)
            break;
        rank += count_page(bitmap, page);
    }
    const uint64_t *words = bs_page_at(&bitmap->pages, last_page);
    if (!words)
        return rank;
    size_t last_word = index % BS_PAGE_BITS / 64;
    for (size_t i = 0; i < last_word; i++)
        rank += bs_popcount(words[i]);
    return rank + bs_popcount(words[last_word] & ~bs_bits_from(index));
}

uint64_t bitsift_bitmap_count(const bitsift_bitmap *bitmap) {
    return bitsift_bitmap_rank(bitmap, BS_BITMAP_END);
}

uint64_t bitsift_bitmap_select(const bitsift_bitmap *bitmap, uint64_t rank) {
    BS_FOR_EACH_PAGE (page, &bitmap->pages, 0) {
        uint64_t count = count_page(bitmap, page);
        if (rank >= count) {
            rank -= count;
            continue;
        }
        const uint64_t *words = bs_page_at(&bitmap->pages, page);
        size_t i = 0;
        while (rank >= bs_popcount(words[i]))
            rank -= bs_popcount(words[i++]);
        uint64_t word = words[i];
        while (rank--)
            word &= word - 1;
        return index_of(page, i, bs_lowest_bit(word));
    }
    return BITSIFT_NO_INDEX;
}
