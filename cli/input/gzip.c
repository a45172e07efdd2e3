/* The gzip decoder. A gzip file is any number of members, one after another, each with a checksum.
 * This calls inflate itself, since zlib's gzread takes a member whose start is damaged for the end
 * of the file and says nothing. */
#include "input/decoder.h"

#include "common/memory.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum { EXPECT_GZIP_HEADER = 16 }; /* zlib takes this added to the size of its history */

struct gzip {
    z_stream stream;
    bool is_in_member;
};

static void *open_gzip(void) {
    struct gzip *gzip = allocate_zeroed(sizeof *gzip);
    if (inflateInit2(&gzip->stream, EXPECT_GZIP_HEADER + MAX_WBITS) != Z_OK)
        die("not enough memory");
    return gzip;
}

static bool decode_gzip(void *state, bitsift_key *packed, struct buffer *text, size_t size) {
    struct gzip *gzip = state;
    z_stream *stream = &gzip->stream;
    stream->next_in = packed->data;
    stream->avail_in = (uInt)packed->size;
    stream->next_out = (Bytef *)text->bytes + text->size;
    stream->avail_out = (uInt)size;
    int result;
    /* The end of a member, or an empty member, uses input and gives no text. */
    do {
        if (stream->avail_in > 0)
            gzip->is_in_member = true;
        result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_STREAM_END) {
            gzip->is_in_member = false;
            result = inflateReset(stream);
        }
    } while (result == Z_OK && stream->avail_out == size && stream->avail_in > 0);

    size_t given = size - stream->avail_out;
    text->size += given;
    *packed = (bitsift_key){stream->next_in, stream->avail_in};
    bool is_damaged = result != Z_OK && result != Z_BUF_ERROR;
    /* The text before the damage goes out first. zlib reports the damage again at the next call. */
    return !is_damaged || given > 0;
}

static bool needs_more(const void *state) {
    const struct gzip *gzip = state;
    return gzip->is_in_member;
}

static void close_gzip(void *state) {
    struct gzip *gzip = state;
    inflateEnd(&gzip->stream);
    free(gzip);
}

const struct decoder gzip_decoder = {
    .name = "gzip",
    .suffix = ".gz",
    .bytes_per_line = 12,
    .open = open_gzip,
    .decode = decode_gzip,
    .needs_more = needs_more,
    .close = close_gzip,
};
