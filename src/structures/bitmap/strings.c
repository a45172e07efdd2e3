/* A bitmap as a plain string of bits. java.util.BitSet puts the lowest value of each byte in its
 * lowest bit, and Redis in its highest. */
#include "structures/exchange.h"

#include "base/stream.h"
#include "structures/bitmap/builder.h"
#include "structures/bitmap/other_formats.h"

enum bit_order { LOWEST_FIRST, HIGHEST_FIRST };

static void reorder(uint64_t words[BS_PAGE_WORDS], enum bit_order order) {
    const uint64_t ones = 0x5555555555555555, pairs = 0x3333333333333333,
                   nibbles = 0x0f0f0f0f0f0f0f0f;
    for (size_t i = 0; order == HIGHEST_FIRST && i < BS_PAGE_WORDS; i++) {
        uint64_t word = words[i];
        word = (word & ones) << 1 | (word >> 1 & ones);
        word = (word & pairs) << 2 | (word >> 2 & pairs);
        words[i] = (word & nibbles) << 4 | (word >> 4 & nibbles);
    }
}

static bitsift_status read_pages(const bitsift_stream *stream, enum bit_order order,
                                 struct bs_writer *writer, uint64_t *size) {
    uint64_t words[BS_PAGE_WORDS] = {0};
    size_t got = sizeof words;
    for (uint64_t page = 0; got == sizeof words && !writer->builder.status; page++) {
        BS_TRY(bs_stream_read_some(stream, words, sizeof words, &got));
        reorder(words, order);
        bs_write_page(writer, page, words, got);
        *size += got;
    }
    return BITSIFT_OK;
}

/* A stream cannot be read again, but the bitmap has all its bytes. */
struct read_string {
    struct bs_data data;
    const bitsift_bitmap *bitmap;
    enum bit_order order;
    uint64_t page, words[BS_PAGE_WORDS];
};

static uint8_t byte_at(struct bs_data *data, uint64_t offset) {
    struct read_string *string = (struct read_string *)data;
    uint8_t *bytes = (uint8_t *)string->words;
    if (string->page != offset / sizeof string->words) {
        string->page = offset / sizeof string->words;
        bs_copy_bytes(string->bitmap, string->page, bytes, sizeof string->words);
        reorder(string->words, string->order);
    }
    return bytes[offset % sizeof string->words];
}

static bitsift_status read_string(const bitsift_stream *stream, enum bit_order order,
                                  bitsift_bitmap *empty) {
    struct bs_writer writer;
    bs_start_writing(&writer, empty);
    struct read_string string = {
        .data.byte_at = byte_at, .bitmap = empty, .order = order, .page = UINT64_MAX};
    BS_TRY(bs_finish_writing(&writer, read_pages(stream, order, &writer, &string.data.size)));
    return bs_require_plain_bits(&string.data, empty);
}

static bitsift_status write_string(const bitsift_bitmap *bitmap, enum bit_order order,
                                   uint64_t most_bits, const bitsift_stream *stream) {
    if (bitsift_bitmap_length(bitmap) > most_bits)
        return BITSIFT_ERROR_RANGE;
    uint64_t size = bitsift_bitmap_to_bytes(bitmap, NULL, 0), words[BS_PAGE_WORDS];
    for (uint64_t at = 0; at < size; at += sizeof words) {
        bs_copy_bytes(bitmap, at / sizeof words, (uint8_t *)words, sizeof words);
        reorder(words, order);
        BS_TRY(bs_stream_write(stream, words, bs_min(size - at, sizeof words)));
    }
    return BITSIFT_OK;
}

bitsift_status bs_read_bitset(const bitsift_stream *stream, bitsift_bitmap *empty) {
    return read_string(stream, LOWEST_FIRST, empty);
}

bitsift_status bs_write_bitset(const bitsift_bitmap *bitmap, const bitsift_stream *stream) {
    return write_string(bitmap, LOWEST_FIRST, UINT64_C(1) << 31, stream);
}

bitsift_status bs_read_redis_bitmap(const bitsift_stream *stream, bitsift_bitmap *empty) {
    return read_string(stream, HIGHEST_FIRST, empty);
}

bitsift_status bs_write_redis_bitmap(const bitsift_bitmap *bitmap, const bitsift_stream *stream) {
    return write_string(bitmap, HIGHEST_FIRST, UINT64_C(1) << 32, stream);
}
