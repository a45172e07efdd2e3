/* Whole reads and writes on a caller's stream, which may move fewer bytes than asked. */
#ifndef BS_STREAM_H
#define BS_STREAM_H

#include "bitsift.h"

/* `*got` falls short of `size` only at the end of the stream. */
bitsift_status bs_stream_read_some(const bitsift_stream *stream, void *into, size_t size,
                                   size_t *got);
/* BITSIFT_ERROR_DAMAGED if the stream ends first. */
bitsift_status bs_stream_read(const bitsift_stream *stream, void *into, size_t size);
/* BITSIFT_ERROR_DAMAGED if there is more: what was read may be only the start of something. */
bitsift_status bs_stream_require_end(const bitsift_stream *stream);
bitsift_status bs_stream_write(const bitsift_stream *stream, const void *data, size_t size);

#endif
