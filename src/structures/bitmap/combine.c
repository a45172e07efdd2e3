/* Operations on two bitmaps. */
#include "structures/bitmap/bitmap.h"

#include "base/status.h"

#include <string.h>

/* A lone bit is one that is set in only one of the two bitmaps. */
static bool keeps_lone_bits_of_first(bitsift_operation operation) {
    return operation != BITSIFT_AND;
}

static bool keeps_lone_bits_of_second(bitsift_operation operation) {
    return operation == BITSIFT_OR || operation == BITSIFT_XOR;
}

bool bitsift_bitmap_equals(const bitsift_bitmap *a, const bitsift_bitmap *b) {
    BS_FOR_EACH_PAGE (page, &a->pages, 0) {
        const uint64_t *theirs = bs_page_at(&b->pages, page);
        if (!theirs || memcmp(bs_page_at(&a->pages, page), theirs, BS_PAGE_BYTES) != 0)
            return false;
    }
    return a->pages.page_count == b->pages.page_count;
}

bool bitsift_bitmap_intersects(const bitsift_bitmap *a, const bitsift_bitmap *b) {
    BS_FOR_EACH_PAGE (page, &a->pages, 0) {
        const uint64_t *theirs = bs_page_at(&b->pages, page);
        if (theirs && a->kernel->combine(BITSIFT_AND, bs_page_at(&a->pages, page), theirs, NULL,
                                         BS_PAGE_CACHE_LINES))
            return true;
    }
    return false;
}

uint64_t bitsift_bitmap_combined_count(const bitsift_bitmap *a, bitsift_operation operation,
                                       const bitsift_bitmap *b) {
    uint64_t count = 0;
    for (uint64_t page = bs_next_page_of_either(&a->pages, &b->pages, 0); page != BS_NO_PAGE;
         page = bs_next_page_of_either(&a->pages, &b->pages, page + 1)) {
        const uint64_t *ours = bs_page_at(&a->pages, page), *theirs = bs_page_at(&b->pages, page);
        if (ours && theirs)
            count += a->kernel->combine(operation, ours, theirs, NULL, BS_PAGE_CACHE_LINES);
        else if (ours && keeps_lone_bits_of_first(operation))
            count += a->kernel->count_bits(ours, BS_PAGE_CACHE_LINES);
        else if (theirs && keeps_lone_bits_of_second(operation))
            count += a->kernel->count_bits(theirs, BS_PAGE_CACHE_LINES);
    }
    return count;
}

/* Gives the bitmap every page that the other has. After that, nothing can fail. */
static bitsift_status open_pages_of(bitsift_bitmap *bitmap, const bitsift_bitmap *other) {
    uint64_t missing = 0, *words;
    BS_FOR_EACH_PAGE (page, &other->pages, 0)
        missing += !bs_page_at(&bitmap->pages, page);
    if (!bs_has_room(&bitmap->pages, missing))
        return BITSIFT_ERROR_TOO_LARGE;
    BS_FOR_EACH_PAGE (page, &other->pages, 0) {
        bitsift_status status = bs_open_page(&bitmap->pages, page, &words);
        if (status < 0) {
            bs_drop_empty_pages(&bitmap->pages);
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
    BS_FOR_EACH_PAGE (page, &bitmap->pages, 0) {
        uint64_t *ours = bs_page_at(&bitmap->pages, page);
        const uint64_t *theirs = bs_page_at(&other->pages, page);
        if (!theirs && keeps_lone_bits_of_first(operation)) {
            if (count)
                total += bitmap->kernel->count_bits(ours, BS_PAGE_CACHE_LINES);
            continue;
        }
        uint64_t left =
            theirs ? bitmap->kernel->combine(operation, ours, theirs, ours, BS_PAGE_CACHE_LINES)
                   : 0;
        bs_note_page_change(&bitmap->pages, page);
        if (!left)
            bs_drop_page(&bitmap->pages, page);
        total += left;
    }
    if (count)
        *count = total;
    return BITSIFT_OK;
}
