/* Reading and changing single bits, batches and ranges. */
#include "structures/bitmap/bitmap.h"

#include "base/status.h"

static size_t word_in_page(uint64_t index) {
    return index / 64 % BS_PAGE_WORDS;
}

static uint64_t bit_in_word(uint64_t index) {
    return UINT64_C(1) << index % 64;
}

bool bitsift_bitmap_get(const bitsift_bitmap *bitmap, uint64_t index) {
    const uint64_t *words = bs_page_at(&bitmap->pages, index / BS_PAGE_BITS);
    return words && words[word_in_page(index)] & bit_in_word(index);
}

bitsift_status bitsift_bitmap_set(bitsift_bitmap *bitmap, uint64_t index) {
    uint64_t *words;
    if (bitsift_bitmap_get(bitmap, index))
        return BITSIFT_NO;
    BS_TRY(bs_open_page(&bitmap->pages, index / BS_PAGE_BITS, &words));
    words[word_in_page(index)] |= bit_in_word(index);
    return BITSIFT_YES;
}

void bitsift_bitmap_clear(bitsift_bitmap *bitmap, uint64_t index) {
    uint64_t page = index / BS_PAGE_BITS;
    if (!bitsift_bitmap_get(bitmap, index))
        return;
    bs_note_page_change(&bitmap->pages, page);
    uint64_t *word = bs_page_at(&bitmap->pages, page) + word_in_page(index);
    *word &= ~bit_in_word(index);
    if (*word == 0)
        bs_drop_page_if_empty(&bitmap->pages, page);
}

bitsift_status bitsift_bitmap_flip(bitsift_bitmap *bitmap, uint64_t index) {
    bitsift_status was_clear = bitsift_bitmap_set(bitmap, index);
    if (was_clear == BITSIFT_NO)
        bitsift_bitmap_clear(bitmap, index);
    return was_clear < 0 ? was_clear : BITSIFT_OK;
}

/* A batch finds and prefetches this many words, and then uses them. */
enum { GROUP = 256 };

void bitsift_bitmap_get_batch(const bitsift_bitmap *given, const uint64_t *indexes, size_t count,
                              uint8_t *is_set) {
    static const uint64_t missing = 0;
    const bitsift_bitmap bitmap = *given; /* a local copy cannot alias the answers */
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = bs_min(GROUP, count - first);
        const uint64_t *words[GROUP];
        for (size_t i = 0; i < size; i++) {
            const uint64_t *page = bs_page_at(&bitmap.pages, indexes[first + i] / BS_PAGE_BITS);
            words[i] = page ? page + word_in_page(indexes[first + i]) : &missing;
            __builtin_prefetch(words[i]);
        }
        for (size_t i = 0; i < size; i++)
            is_set[first + i] = *words[i] >> indexes[first + i] % 64 & 1;
    }
}

/* Stops at the first index whose page is missing or not yet marked as changed. */
static size_t set_in_changed_pages(const bitsift_bitmap *bitmap, const uint64_t *indexes,
                                   size_t count, uint8_t *was_clear) {
    uint64_t *words[GROUP];
    size_t size = 0;
    for (; size < bs_min(GROUP, count); size++) {
        uint64_t page = indexes[size] / BS_PAGE_BITS,
                 *page_words = bs_page_at(&bitmap->pages, page);
        if (!page_words || !bs_has_page_changed(&bitmap->pages, page))
            break;
        words[size] = page_words + word_in_page(indexes[size]);
        __builtin_prefetch(words[size]);
    }
    for (size_t i = 0; i < size; i++) {
        uint64_t before = *words[i], after = before | bit_in_word(indexes[i]);
        *words[i] = after;
        was_clear[i] = before != after;
    }
    return size;
}

bitsift_status bitsift_bitmap_set_batch(bitsift_bitmap *bitmap, const uint64_t *indexes,
                                        size_t count, uint8_t *was_clear, size_t *done) {
    bitsift_status status = BITSIFT_OK;
    size_t at = 0;
    while (at < count) {
        uint8_t unwanted[GROUP], *answers = was_clear ? was_clear + at : unwanted;
        size_t size = set_in_changed_pages(bitmap, indexes + at, count - at, answers);
        at += size;
        if (size == GROUP || at == count)
            continue;
        /* This index needs its page made, or marked as changed. */
        status = bitsift_bitmap_set(bitmap, indexes[at]);
        if (status < 0)
            break;
        answers[size] = status == BITSIFT_YES;
        at++;
    }
    if (done)
        *done = at;
    return status < 0 ? status : BITSIFT_OK;
}

/* Applies the operation between a page and the part of the range that lies in it. */
static void edit_page(bitsift_bitmap *bitmap, uint64_t page, uint64_t from, uint64_t to,
                      bitsift_operation operation) {
    uint64_t *words = bs_page_at(&bitmap->pages, page);
    uint64_t first = bs_max(from, page * BS_PAGE_BITS);
    uint64_t last = bs_min(to, (page + 1) * BS_PAGE_BITS) - 1;
    for (size_t i = word_in_page(first); i <= word_in_page(last); i++) {
        uint64_t mask = (i == word_in_page(first) ? bs_bits_from(first) : UINT64_MAX) &
                        (i == word_in_page(last) ? bs_bits_through(last) : UINT64_MAX);
        if (operation == BITSIFT_OR)
            words[i] |= mask;
        else if (operation == BITSIFT_XOR)
            words[i] ^= mask;
        else
            words[i] &= ~mask;
    }
    bs_note_page_change(&bitmap->pages, page);
    if (operation != BITSIFT_OR)
        bs_drop_page_if_empty(&bitmap->pages, page);
}

static bitsift_status open_pages(bitsift_bitmap *bitmap, uint64_t first, uint64_t last) {
    uint64_t missing = last - first + 1, *words;
    BS_FOR_EACH_PAGE (page, &bitmap->pages, first) {
        if (page > last)
            break;
        missing--;
    }
    if (!bs_has_room(&bitmap->pages, missing))
        return BITSIFT_ERROR_TOO_LARGE;
    for (uint64_t page = first; page <= last; page++) {
        bitsift_status status = bs_open_page(&bitmap->pages, page, &words);
        if (status < 0) {
            bs_drop_empty_pages(&bitmap->pages);
            return status;
        }
    }
    return BITSIFT_OK;
}

static bitsift_status edit_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                 bitsift_operation operation) {
    if (from > to)
        return BITSIFT_ERROR_ARGUMENT;
    if (from == to)
        return BITSIFT_OK;
    uint64_t first = from / BS_PAGE_BITS, last = (to - 1) / BS_PAGE_BITS;
    bool may_set_bits = operation != BITSIFT_ANDNOT;
    if (may_set_bits && to > BS_BITMAP_END)
        return BITSIFT_ERROR_RANGE;
    if (may_set_bits)
        BS_TRY(open_pages(bitmap, first, last));
    BS_FOR_EACH_PAGE (page, &bitmap->pages, first) {
        if (page > last)
            break;
        edit_page(bitmap, page, from, to, operation);
    }
    return BITSIFT_OK;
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
