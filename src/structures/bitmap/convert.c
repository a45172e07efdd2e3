/* Copies of a bitmap: whole, in part, and in BitSet's other forms. */
#include "structures/bitmap/bitmap.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bitsift_status discard_on_failure(bitsift_status status, bitsift_bitmap **bitmap) {
    if (status < 0) {
        bitsift_bitmap_free(*bitmap);
        *bitmap = NULL;
    }
    return status;
}

bitsift_status bitsift_bitmap_copy(const bitsift_bitmap *bitmap, bitsift_bitmap **copy) {
    BS_TRY(bs_bitmap_like(bitmap, copy));
    return discard_on_failure(bitsift_bitmap_combine(*copy, BITSIFT_OR, bitmap, NULL), copy);
}

static uint64_t word_at(const bitsift_bitmap *bitmap, uint64_t word) {
    const uint64_t *words = bs_page_at(&bitmap->pages, word / BS_PAGE_WORDS);
    return words ? words[word % BS_PAGE_WORDS] : 0;
}

/* The 64 bits from `from` on, without those from `to` on. */
static uint64_t bits_at(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to) {
    if (from >= to)
        return 0;
    uint64_t bits = word_at(bitmap, from / 64) >> from % 64;
    if (from % 64)
        bits |= word_at(bitmap, from / 64 + 1) << (64 - from % 64);
    return to - from < 64 ? bits & ~bs_bits_from(to - from) : bits;
}

static bitsift_status fill_slice(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                 bitsift_bitmap *slice) {
    for (uint64_t at = bitsift_bitmap_next_set(bitmap, from); at < to;
         at = bitsift_bitmap_next_set(bitmap, at)) {
        uint64_t page = (at - from) / BS_PAGE_BITS, *words;
        BS_TRY(bs_open_page(&slice->pages, page, &words));
        at = from + page * BS_PAGE_BITS;
        for (size_t i = 0; i < BS_PAGE_WORDS; i++, at += 64)
            words[i] = bits_at(bitmap, at, to);
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_bitmap_slice(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                    bitsift_bitmap **slice) {
    *slice = NULL;
    if (from > to)
        return BITSIFT_ERROR_ARGUMENT;
    BS_TRY(bs_bitmap_like(bitmap, slice));
    return discard_on_failure(fill_slice(bitmap, from, to, *slice), slice);
}

static void copy_out(const bitsift_bitmap *bitmap, uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at += BS_PAGE_BYTES) {
        const uint64_t *words = bs_page_at(&bitmap->pages, at / BS_PAGE_BYTES);
        if (words)
            memcpy(bytes + at, words, bs_min(size - at, BS_PAGE_BYTES));
        else
            memset(bytes + at, 0, bs_min(size - at, BS_PAGE_BYTES));
    }
}

uint64_t bitsift_bitmap_to_bytes(const bitsift_bitmap *bitmap, void *bytes, size_t capacity) {
    uint64_t count = bs_divide_up(bitsift_bitmap_length(bitmap), 8);
    copy_out(bitmap, bytes, bs_min(count, capacity));
    return count;
}

uint64_t bitsift_bitmap_to_words(const bitsift_bitmap *bitmap, uint64_t *words, size_t capacity) {
    uint64_t count = bs_divide_up(bitsift_bitmap_length(bitmap), 64);
    copy_out(bitmap, (uint8_t *)words, bs_min(count, capacity) * sizeof *words);
    return count;
}

bitsift_status bitsift_bitmap_from_bytes(const void *bytes, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap) {
    bitsift_status status = bitsift_bitmap_create(options, bitmap);
    for (size_t at = 0; at < count && status == BITSIFT_OK; at += BS_PAGE_BYTES)
        status = bs_store_page(&(*bitmap)->pages, at / BS_PAGE_BYTES, (const uint8_t *)bytes + at,
                               bs_min(count - at, BS_PAGE_BYTES));
    return discard_on_failure(status, bitmap);
}

bitsift_status bitsift_bitmap_from_words(const uint64_t *words, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap) {
    return bitsift_bitmap_from_bytes(words, count * sizeof *words, options, bitmap);
}

uint64_t bitsift_bitmap_to_text(const bitsift_bitmap *bitmap, char *text, size_t capacity) {
    uint64_t length = (uint64_t)snprintf(text, capacity, "{");
    for (uint64_t at = bitsift_bitmap_next_set(bitmap, 0);;
         at = bitsift_bitmap_next_set(bitmap, at + 1)) {
        size_t room = length < capacity ? capacity - length : 0;
        char *end = room ? text + length : NULL;
        if (at == BITSIFT_NO_INDEX)
            return length + (uint64_t)snprintf(end, room, "}");
        length += (uint64_t)snprintf(end, room, "%s%" PRIu64, length > 1 ? ", " : "", at);
    }
}

int32_t bitsift_bitmap_hash_code(const bitsift_bitmap *bitmap) {
    uint64_t hash = 1234;
    BS_FOR_EACH_PAGE (page, &bitmap->pages, 0)
        for (size_t i = 0; i < BS_PAGE_WORDS; i++)
            hash ^= bs_page_at(&bitmap->pages, page)[i] * (page * BS_PAGE_WORDS + i + 1);
    return (int32_t)(uint32_t)(hash ^ hash >> 32);
}
