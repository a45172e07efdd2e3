/* The bytes of java.util.BitSet.toByteArray, as a stream. */
#include "structures/exchange.h"

#include "base/status.h"
#include "base/stream.h"
#include "structures/bitmap/bitmap.h"

bitsift_status bs_read_bitset(const bitsift_stream *stream, bitsift_options *options,
                              void **contents) {
    BS_TRY(bs_bitmap_structure.create(options, contents));
    bitsift_bitmap *bitmap = *contents;
    uint8_t bytes[BS_PAGE_BYTES];
    size_t got = sizeof bytes;
    for (uint64_t page = 0; got == sizeof bytes; page++) {
        BS_TRY(bs_stream_read_some(stream, bytes, sizeof bytes, &got));
        BS_TRY(bs_store_page(&bitmap->pages, page, bytes, got));
    }
    return BITSIFT_OK;
}

bitsift_status bs_write_bitset(const bitsift_bitmap *bitmap, const bitsift_stream *stream) {
    static const uint64_t zeros[BS_PAGE_WORDS];
    if (bitsift_bitmap_length(bitmap) > (uint64_t)INT32_MAX + 1)
        return BITSIFT_ERROR_RANGE;
    uint64_t size = bitsift_bitmap_to_bytes(bitmap, NULL, 0);
    for (uint64_t at = 0; at < size; at += BS_PAGE_BYTES) {
        const uint64_t *words = bs_page_at(&bitmap->pages, at / BS_PAGE_BYTES);
        BS_TRY(bs_stream_write(stream, words ? words : zeros, bs_min(size - at, BS_PAGE_BYTES)));
    }
    return BITSIFT_OK;
}
