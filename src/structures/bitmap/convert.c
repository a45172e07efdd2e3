/* Copies of a bitmap: whole, in part, and in BitSet's other forms. */
#include "structures/bitmap/builder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* What is copied has fitted once, even if that was past the limit. */
static bitsift_status fill_copy(const bitsift_bitmap *bitmap, bool takes_best_forms,
                                bitsift_bitmap *copy) {
    *copy = bs_bitmap_like(bitmap);
    copy->limit = UINT64_MAX;
    struct bs_builder builder;
    struct bs_walk walk;
    bs_start_building(&builder, copy);
    bs_start_walk(&walk, bitmap);
    if (!takes_best_forms)
        bs_append_copies(&builder, &walk, BS_END_PAGE);
    for (; !bs_has_ended(&walk) && !builder.status; bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        bs_append_pages(&builder, walk.page, bs_end_of_pages(&walk), &page);
    }
    bitsift_status status = bs_finish_building(&builder, 0, 0);
    copy->limit = bitmap->limit;
    return status;
}

bitsift_status bitsift_bitmap_copy(const bitsift_bitmap *bitmap, bitsift_bitmap **copy) {
    bitsift_bitmap made;
    return bs_bitmap_finish(fill_copy(bitmap, false, &made), &made, copy);
}

/* Only a copy can give back the slabs of the pool. */
bitsift_status bitsift_bitmap_compact(bitsift_bitmap *bitmap) {
    bitsift_bitmap made;
    bitsift_status status = fill_copy(bitmap, true, &made);
    /* The copy of a bitmap that was compact already can be a little larger. */
    if (status < 0 || made.bytes > bs_max(bitmap->bytes, bitmap->limit)) {
        bitsift_bitmap_clear_all(&made);
        return status;
    }
    made.changes = bitmap->changes;
    bitmap->changes = (struct bs_changes){0};
    bitsift_bitmap_clear_all(bitmap);
    *bitmap = made;
    return BITSIFT_OK;
}

static bitsift_status fill_slice(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                 bitsift_bitmap *slice) {
    struct bs_writer writer;
    struct bs_walk walk;
    bs_start_writing(&writer, slice);
    for (bs_start_walk_at(&walk, bitmap, from / BS_PAGE_BITS);
         !bs_has_ended(&walk) && walk.page * BS_PAGE_BITS < to; bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        for (struct bs_runs runs = {.page = &page}; bs_next_run(&runs);) {
            struct bs_range run = bs_range_of_run(&walk, &runs);
            uint64_t start = bs_max(run.first, from), end = bs_min(run.last + 1, to);
            if (start < end)
                bs_write_run(&writer, start - from, end - 1 - from);
        }
    }
    return bs_finish_writing(&writer, BITSIFT_OK);
}

bitsift_status bitsift_bitmap_slice(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                    bitsift_bitmap **slice) {
    bitsift_bitmap made = bs_bitmap_like(bitmap);
    bitsift_status status =
        from > to ? BITSIFT_ERROR_ARGUMENT : fill_slice(bitmap, from, to, &made);
    return bs_bitmap_finish(status, &made, slice);
}

void bs_copy_bytes(const bitsift_bitmap *bitmap, uint64_t first_page, uint8_t *bytes, size_t size) {
    struct bs_walk walk;
    bs_start_walk_at(&walk, bitmap, first_page);
    for (size_t at = 0; at < size; at += BS_PAGE_BYTES) {
        size_t part = bs_min(size - at, BS_PAGE_BYTES);
        if (bs_has_ended(&walk) || walk.page != first_page + at / BS_PAGE_BYTES) {
            memset(bytes + at, 0, part);
            continue;
        }
        uint64_t room[BS_PAGE_WORDS];
        struct bs_page page = bs_page_at(&walk);
        memcpy(bytes + at, bs_bits_of(&page, room), part);
        bs_skip_to(&walk, walk.page + 1);
    }
}

uint64_t bitsift_bitmap_to_bytes(const bitsift_bitmap *bitmap, void *bytes, size_t capacity) {
    uint64_t count = bs_divide_up(bitsift_bitmap_length(bitmap), 8);
    bs_copy_bytes(bitmap, 0, bytes, bs_min(count, capacity));
    return count;
}

uint64_t bitsift_bitmap_to_words(const bitsift_bitmap *bitmap, uint64_t *words, size_t capacity) {
    uint64_t count = bs_divide_up(bitsift_bitmap_length(bitmap), 64);
    bs_copy_bytes(bitmap, 0, (uint8_t *)words, bs_min(count, capacity) * sizeof *words);
    return count;
}

bitsift_status bitsift_bitmap_from_bytes(const void *bytes, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap) {
    BS_TRY(bitsift_bitmap_create(options, bitmap));
    struct bs_writer writer;
    bs_start_writing(&writer, *bitmap);
    for (size_t at = 0; at < count && !writer.builder.status; at += BS_PAGE_BYTES)
        bs_write_page(&writer, at / BS_PAGE_BYTES, (const uint8_t *)bytes + at,
                      bs_min(count - at, BS_PAGE_BYTES));
    bitsift_status status = bs_finish_writing(&writer, BITSIFT_OK);
    if (status < 0) {
        bitsift_bitmap_free(*bitmap);
        *bitmap = NULL;
    }
    return status;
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

/* The words of a full page cancel out, so of many such pages it is enough to take one. */
int32_t bitsift_bitmap_hash_code(const bitsift_bitmap *bitmap) {
    uint64_t hash = 1234, room[BS_PAGE_WORDS];
    struct bs_walk walk;
    for (bs_start_walk(&walk, bitmap); !bs_has_ended(&walk); bs_walk_on(&walk)) {
        struct bs_page page = bs_page_at(&walk);
        const uint64_t *words = bs_bits_of(&page, room);
        for (size_t i = 0; i < BS_PAGE_WORDS; i++)
            hash ^= words[i] * (walk.page * BS_PAGE_WORDS + i + 1);
    }
    return (int32_t)(uint32_t)(hash ^ hash >> 32);
}
