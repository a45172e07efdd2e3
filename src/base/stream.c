#include "base/stream.h"

#include "base/arithmetic.h"
#include "base/status.h"

#include <string.h>

enum { MAX_PIECE_BYTES = 1 << 20 };

static ptrdiff_t read_memory(void *context, void *buffer, size_t size) {
    bitsift_key *unread = context;
    size = bs_min(size, unread->size);
    if (size) {
        memcpy(buffer, unread->data, size);
        *unread = (bitsift_key){(const char *)unread->data + size, unread->size - size};
    }
    return (ptrdiff_t)size;
}

bitsift_stream bitsift_memory_stream(bitsift_key *unread) {
    return (bitsift_stream){.read = read_memory, .context = unread, .length = unread->size};
}

bitsift_status bs_stream_read_some(const bitsift_stream *stream, void *into, size_t size,
                                   size_t *got) {
    for (*got = 0; *got < size;) {
        ptrdiff_t moved = stream->read(stream->context, (char *)into + *got,
                                       bs_min(size - *got, MAX_PIECE_BYTES));
        if (moved <= 0)
            return moved ? BITSIFT_ERROR_IO : BITSIFT_OK;
        *got += (size_t)moved;
    }
    return BITSIFT_OK;
}

bitsift_status bs_stream_read(const bitsift_stream *stream, void *into, size_t size) {
    size_t got;
    BS_TRY(bs_stream_read_some(stream, into, size, &got));
    return got == size ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED;
}

bitsift_status bs_stream_require_end(const bitsift_stream *stream) {
    uint8_t byte;
    size_t got;
    BS_TRY(bs_stream_read_some(stream, &byte, sizeof byte, &got));
    return got ? BITSIFT_ERROR_DAMAGED : BITSIFT_OK;
}

bitsift_status bs_stream_write(const bitsift_stream *stream, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ptrdiff_t moved = stream->write(stream->context, (const char *)data + done,
                                        bs_min(size - done, MAX_PIECE_BYTES));
        if (moved <= 0)
            return BITSIFT_ERROR_IO;
        done += (size_t)moved;
    }
    return BITSIFT_OK;
}
