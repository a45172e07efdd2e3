/* Reads Roaring's portable formats. They have no checksum, so all that can be checked is: the order
 * of everything, each count, each offset, and that nothing is left over. */
#include "structures/exchange.h"

#include "base/stream.h"
#include "structures/bitmap/roaring.h"

struct reading {
    const bitsift_stream *stream;
    uint64_t offset, bucket_offset;
    uint64_t base; /* of the bucket's values */
    struct bs_writer writer;
};

struct header {
    bool has_runs;
    size_t pages;
    const uint8_t *run_flags;
    const struct bs_roaring_entry *entries;
    const uint32_t *offsets; /* or NULL */
};

static bitsift_status read_bytes(struct reading *reading, void *into, size_t size) {
    reading->offset += size;
    return bs_stream_read(reading->stream, into, size);
}

/* ---- Bodies. Each gives its count. ---- */

static bitsift_status read_runs(struct reading *reading, uint64_t base, uint32_t *count) {
    enum { AT_ONCE = 1024 };
    uint16_t left, runs[AT_ONCE][2];
    BS_TRY(read_bytes(reading, &left, sizeof left));
    for (uint32_t end = 0; left > 0;) {
        size_t size = bs_min(left, AT_ONCE);
        BS_TRY(read_bytes(reading, runs, size * sizeof *runs));
        for (size_t i = 0; i < size; i++) {
            uint32_t first = runs[i][0], last = first + runs[i][1];
            BS_REQUIRE(first >= end && last < BS_PAGE_BITS);
            bs_write_run(&reading->writer, base + first, base + last);
            *count += last - first + 1;
            end = last + 1;
        }
        left = (uint16_t)(left - size);
    }
    return BITSIFT_OK;
}

static bitsift_status read_values(struct reading *reading, uint64_t base, uint32_t size,
                                  uint32_t *count) {
    uint16_t values[BS_MAX_ITEMS];
    BS_TRY(read_bytes(reading, values, size * sizeof *values));
    for (size_t i = 0; i < size; i++) {
        BS_REQUIRE(i == 0 || values[i] > values[i - 1]);
        bs_write_run(&reading->writer, base + values[i], base + values[i]);
    }
    *count = size;
    return BITSIFT_OK;
}

static bitsift_status read_bits(struct reading *reading, uint64_t base, uint32_t *count) {
    uint8_t bytes[BS_PAGE_BYTES];
    BS_TRY(read_bytes(reading, bytes, sizeof bytes));
    bs_write_page(&reading->writer, base / BS_PAGE_BITS, bytes, sizeof bytes);
    *count = reading->writer.contents.count;
    return BITSIFT_OK;
}

static bitsift_status read_bodies(struct reading *reading, const struct header *header) {
    for (size_t i = 0; i < header->pages; i++) {
        struct bs_roaring_entry entry = header->entries[i];
        BS_REQUIRE(i == 0 || entry.page > header->entries[i - 1].page);
        BS_REQUIRE(!header->offsets ||
                   header->offsets[i] == reading->offset - reading->bucket_offset);
        if (reading->base > BITSIFT_BITMAP_MAX)
            return BITSIFT_ERROR_RANGE;
        uint64_t base = reading->base + (uint64_t)entry.page * BS_PAGE_BITS;
        uint32_t stated = entry.top_rank + 1U, count = 0;
        if (header->has_runs && header->run_flags[i / 8] >> i % 8 & 1)
            BS_TRY(read_runs(reading, base, &count));
        else if (stated <= BS_MAX_ITEMS)
            BS_TRY(read_values(reading, base, stated, &count));
        else
            BS_TRY(read_bits(reading, base, &count));
        BS_REQUIRE(count == stated);
        BS_TRY(reading->writer.builder.status);
    }
    return BITSIFT_OK;
}

/* ---- One 32-bit bitmap ---- */

static bitsift_status read_start(struct reading *reading, struct header *header) {
    uint32_t cookie = 0, pages;
    reading->bucket_offset = reading->offset;
    bitsift_status status = read_bytes(reading, &cookie, sizeof cookie);
    if (status == BITSIFT_ERROR_IO)
        return status;
    header->has_runs = (uint16_t)cookie == BS_COOKIE_WITH_RUNS;
    if (!header->has_runs && cookie != BS_COOKIE_WITHOUT_RUNS)
        return BITSIFT_ERROR_FORMAT;
    BS_TRY(status);
    pages = (cookie >> 16) + 1;
    if (!header->has_runs)
        BS_TRY(read_bytes(reading, &pages, sizeof pages));
    header->pages = pages;
    uint64_t length = reading->stream->length;
    BS_REQUIRE(pages <= BS_BUCKET_PAGES &&
               (!length || reading->offset + pages * sizeof *header->entries <= length));
    return BITSIFT_OK;
}

/* `memory` has room for the offsets, the entries and the flags. */
static bitsift_status read_pages(struct reading *reading, struct header *header, uint32_t *memory) {
    size_t pages = header->pages;
    uint32_t *offsets = memory;
    struct bs_roaring_entry *entries = (struct bs_roaring_entry *)(offsets + pages);
    uint8_t *run_flags = (uint8_t *)(entries + pages);
    if (header->has_runs)
        BS_TRY(read_bytes(reading, run_flags, bs_divide_up(pages, 8)));
    BS_TRY(read_bytes(reading, entries, pages * sizeof *entries));
    if (bs_roaring_has_offsets(header->has_runs, pages)) {
        BS_TRY(read_bytes(reading, offsets, pages * sizeof *offsets));
        header->offsets = offsets;
    }
    header->entries = entries;
    header->run_flags = run_flags;
    return read_bodies(reading, header);
}

static bitsift_status read_bucket(struct reading *reading) {
    const bitsift_allocator *allocator = &reading->writer.builder.bitmap->allocator;
    struct header header = {0};
    BS_TRY(read_start(reading, &header));
    uint32_t *memory = bs_allocate(allocator, header.pages * (2 * sizeof *memory + 1));
    bitsift_status status = memory ? read_pages(reading, &header, memory) : BITSIFT_ERROR_MEMORY;
    bs_release(allocator, memory);
    return status;
}

/* ---- Whole files ---- */

static bitsift_status read_buckets(struct reading *reading) {
    uint64_t buckets;
    bitsift_status status = read_bytes(reading, &buckets, sizeof buckets);
    if (status == BITSIFT_ERROR_DAMAGED || (status == BITSIFT_OK && buckets > UINT32_MAX))
        return BITSIFT_ERROR_FORMAT;
    BS_TRY(status);
    for (uint64_t i = 0; i < buckets; i++) {
        uint32_t top_half;
        BS_TRY(read_bytes(reading, &top_half, sizeof top_half));
        BS_REQUIRE(i == 0 || top_half > reading->base >> 32);
        reading->base = (uint64_t)top_half << 32;
        status = read_bucket(reading);
        /* Only the first cookie tells whether this is the format at all. */
        BS_REQUIRE(i == 0 || status != BITSIFT_ERROR_FORMAT);
        BS_TRY(status);
    }
    return BITSIFT_OK;
}

/* Java's Roaring64NavigableMap writes this by default: a flag, and big-endian numbers. Its buckets
 * may be in signed order, so here they are only counted up. */
static bitsift_status read_old_java_buckets(struct reading *reading) {
    uint8_t is_signed;
    uint32_t buckets, top_half;
    BS_TRY(read_bytes(reading, &is_signed, sizeof is_signed));
    BS_TRY(read_bytes(reading, &buckets, sizeof buckets));
    buckets = __builtin_bswap32(buckets);
    BS_REQUIRE(is_signed <= 1 && buckets && buckets <= INT32_MAX);
    for (uint64_t i = 0; i < buckets; i++) {
        BS_TRY(read_bytes(reading, &top_half, sizeof top_half));
        reading->base = i << 32;
        BS_TRY(read_bucket(reading));
    }
    return BITSIFT_OK;
}

static bitsift_status read_file(const bitsift_stream *stream, bitsift_bitmap *empty,
                                bitsift_status (*read_all)(struct reading *reading)) {
    struct reading reading;
    reading.stream = stream;
    reading.offset = reading.base = 0;
    bs_start_writing(&reading.writer, empty);
    bitsift_status status = read_all(&reading);
    return bs_finish_writing(&reading.writer, status < 0 ? status : bs_stream_require_end(stream));
}

bitsift_status bs_read_roaring(const bitsift_stream *stream, bitsift_bitmap *empty) {
    return read_file(stream, empty, read_bucket);
}

bitsift_status bs_read_roaring64(const bitsift_stream *stream, bitsift_bitmap *empty) {
    return read_file(stream, empty, read_buckets);
}

bitsift_status bs_read_old_java_roaring64(const bitsift_stream *stream, bitsift_bitmap *empty) {
    return read_file(stream, empty, read_old_java_buckets);
}
