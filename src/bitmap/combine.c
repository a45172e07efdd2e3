/* Operations on two bitmaps. */
#include "bitmap/pages.h"

#include "base/status.h"

#include <string.h>

static uint64_t next_page_of_either(const bitsift_bitmap *a, const bitsift_bitmap *b,
                                    uint64_t page) {
    while (page / BS_LEAF_PAGES < bs_max(a->leaf_slots, b->leaf_slots)) {
        if (bs_page_at(a, page) || bs_page_at(b, page))
            return page;
        size_t slot = page / BS_LEAF_PAGES;
        bool has_leaf =
            (slot < a->leaf_slots && a->leaves[slot]) || (slot < b->leaf_slots && b->leaves[slot]);
        page += has_leaf ? 1 : BS_LEAF_PAGES - page % BS_LEAF_PAGES;
    }
    return BITSIFT_NO_INDEX;
}

static bool keeps_lone_bits_of_first(bitsift_operation operation) {
    return operation != BITSIFT_AND;
}

static bool keeps_lone_bits_of_second(bitsift_operation operation) {
    return operation == BITSIFT_OR || operation == BITSIFT_XOR;
}

bool bitsift_bitmap_equals(const bitsift_bitmap *a, const bitsift_bitmap *b) {
    BS_FOR_EACH_PAGE (page, a) {
        const uint64_t *theirs = bs_page_at(b, page);
        if (!theirs || memcmp(bs_page_at(a, page), theirs, BS_PAGE_BYTES) != 0)
            return false;
    }
    return a->page_count == b->page_count;
}

bool bitsift_bitmap_intersects(const bitsift_bitmap *a, const bitsift_bitmap *b) {
    BS_FOR_EACH_PAGE (page, a) {
        const uint64_t *theirs = bs_page_at(b, page);
        if (theirs &&
            a->kernel->combine(BITSIFT_AND, bs_page_at(a, page), theirs, NULL, BS_PAGE_LINES))
            return true;
    }
    return false;
}

uint64_t bitsift_bitmap_combined_count(const bitsift_bitmap *a, bitsift_operation operation,
                                       const bitsift_bitmap *b) {
    uint64_t count = 0;
    for (uint64_t page = 0; (page = next_page_of_either(a, b, page)) != BITSIFT_NO_INDEX; page++) {
        const uint64_t *ours = bs_page_at(a, page), *theirs = bs_page_at(b, page);
        if (ours && theirs)
            count += a->kernel->combine(operation, ours, theirs, NULL, BS_PAGE_LINES);
        else if (ours ? keeps_lone_bits_of_first(operation) : keeps_lone_bits_of_second(operation))
            count += a->kernel->count_bits(ours ? ours : theirs, BS_PAGE_LINES);
    }
    return count;
}

static bitsift_status open_pages_of(bitsift_bitmap *bitmap, const bitsift_bitmap *other) {
    uint64_t missing = 0, *words;
    BS_FOR_EACH_PAGE (page, other)
        missing += !bs_page_at(bitmap, page);
    if (!bs_has_room(bitmap, missing))
        return BITSIFT_ERROR_TOO_LARGE;
    BS_FOR_EACH_PAGE (page, other) {
        bitsift_status status = bs_open_page(bitmap, page, &words);
        if (status < 0) {
            bs_drop_empty_pages(bitmap);
            return status;
        }
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_bitmap_combine(bitsift_bitmap *bitmap, bitsift_operation operation,
                                      const bitsift_bitmap *other, uint64_t *count) {
    if ((unsigned)operation > BITSIFT_ANDNOT)
        return BITSIFT_ERROR_ARGUMENT;
    if (keeps_lone_bits_of_second(operation))
        BS_TRY(open_pages_of(bitmap, other));
    uint64_t total = 0;
    BS_FOR_EACH_PAGE (page, bitmap) {
        uint64_t *ours = bs_page_at(bitmap, page);
        const uint64_t *theirs = bs_page_at(other, page);
        if (!theirs && keeps_lone_bits_of_first(operation)) {
            total += count ? bitmap->kernel->count_bits(ours, BS_PAGE_LINES) : 0;
            continue;
        }
        uint64_t left =
            theirs ? bitmap->kernel->combine(operation, ours, theirs, ours, BS_PAGE_LINES) : 0;
        *bs_page_changed(bitmap, page) = 1;
        if (!left)
            bs_drop_page(bitmap, page);
        total += left;
    }
    if (count)
        *count = total;
    return BITSIFT_OK;
}
