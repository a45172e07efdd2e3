/* The bytes of java.util.BitSet.toByteArray, as a stream. */
#include "set/set.h"

#include "base/options.h"
#include "base/status.h"
#include "bitmap/pages.h"
#include "formats/stream.h"

static bitsift_status read_bits(const bitsift_stream *stream, const bitsift_options *options,
                                bitsift_set *set) {
    uint8_t bytes[BS_PAGE_BYTES];
    size_t got = sizeof bytes;
    BS_TRY(bs_set_adopt_options(set, options));
    for (uint64_t page = 0; got == sizeof bytes; page++) {
        BS_TRY(bs_stream_read_some(stream, bytes, sizeof bytes, &got));
        BS_TRY(bs_store_page(set->bitmap, page, bytes, got));
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_import_bitset(const bitsift_stream *stream, const bitsift_options *given,
                                     bitsift_set **set) {
    bitsift_options options;
    *set = NULL;
    BS_TRY(bs_read_options_as(BITSIFT_BITMAP, given, &options));
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(read_bits(stream, &options, *set), set);
}

static bitsift_status write_bits(const bitsift_bitmap *bitmap, const bitsift_stream *stream) {
    static const uint64_t zeros[BS_PAGE_WORDS];
    if (!bitmap)
        return BITSIFT_ERROR_UNSUPPORTED;
    if (bitsift_bitmap_length(bitmap) > (uint64_t)INT32_MAX + 1)
        return BITSIFT_ERROR_RANGE;
    uint64_t size = bitsift_bitmap_to_bytes(bitmap, NULL, 0);
    for (uint64_t at = 0; at < size; at += BS_PAGE_BYTES) {
        const uint64_t *words = bs_page_at(bitmap, at / BS_PAGE_BYTES);
        BS_TRY(bs_stream_write(stream, words ? words : zeros, bs_min(size - at, BS_PAGE_BYTES)));
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_export_bitset(const bitsift_set *set, const bitsift_stream *stream) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    return bs_end(&access, status < 0 ? status : write_bits(set->bitmap, stream));
}
