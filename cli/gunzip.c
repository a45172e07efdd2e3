#include "gunzip.h"

#include <stdlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS };

struct gunzip *open_gunzip(void) {
    struct gunzip *gunzip = resize(NULL, sizeof *gunzip);
    *gunzip = (struct gunzip){0};
    if (inflateInit2(&gunzip->stream, GZIP_WINDOW) != Z_OK)
        die("not enough memory");
    return gunzip;
}

void close_gunzip(struct gunzip *gunzip) {
    inflateEnd(&gunzip->stream);
    free(gunzip->packed.bytes);
    free(gunzip);
}

void take_packed(struct gunzip *gunzip) {
    gunzip->stream.next_in = (Bytef *)gunzip->packed.bytes;
    gunzip->stream.avail_in = (uInt)gunzip->packed.size;
}

bool unpack(struct gunzip *gunzip, struct buffer *text, size_t wanted) {
    z_stream *stream = &gunzip->stream;
    stream->next_out = (Bytef *)text->bytes + text->size;
    stream->avail_out = (uInt)wanted;
    int result;
    do {
        gunzip->is_in_member |= stream->avail_in > 0;
        result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_STREAM_END) {
            gunzip->is_in_member = false;
            result = inflateReset(stream);
        }
    } while (result == Z_OK && stream->avail_out == wanted && stream->avail_in);
    text->size += wanted - stream->avail_out;
    /* What came before the damage goes out first; zlib then reports it again. */
    return result == Z_OK || result == Z_BUF_ERROR || stream->avail_out < wanted;
}
