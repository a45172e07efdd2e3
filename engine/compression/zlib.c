/* gzip, through zlib. This calls inflate itself, since zlib's gzread takes a member whose start is
 * damaged for the end of the file and says nothing. */
#include "compression/codec.h"

#include "common/memory.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    WITH_GZIP_HEADER = 16, /* zlib takes this added to the size of its history */
    IS_BEFORE_BLOCK = 128, /* a bit of data_type */
    DEFAULT_MEMORY_LEVEL = 8,
};

static int run(z_stream *stream, int (*code)(z_stream *, int), int flush, struct flow *flow) {
    stream->next_in = flow->in;
    stream->avail_in = (uInt)flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = (uInt)flow->out_size;
    int result = code(stream, flush);
    advance_flow(flow, stream->avail_in, stream->avail_out);
    return result;
}

static enum step_result result_of(int result) {
    if (result == Z_OK || result == Z_BUF_ERROR)
        return STEP_GOES_ON;
    if (result == Z_STREAM_END)
        return STEP_ENDS_MEMBER;
    return result == Z_MEM_ERROR ? STEP_LACKS_MEMORY : STEP_MEETS_DAMAGE;
}

static void close_unpacker(void *stream) {
    inflateEnd(stream);
    release(stream);
}

static void *open_unpacker(unsigned threads) {
    (void)threads;
    z_stream *stream = allocate_zeroed(sizeof *stream);
    die_if_out_of_memory(inflateInit2(stream, WITH_GZIP_HEADER + MAX_WBITS) != Z_OK);
    return hold(stream, close_unpacker);
}

static enum step_result unpack(void *stream, struct flow *flow) {
    int result = run(stream, inflate, Z_NO_FLUSH, flow);
    if (result == Z_STREAM_END)
        inflateReset(stream);
    return result_of(result);
}

enum step_result read_gzip_header(void *zlib_state, struct flow *flow) {
    z_stream *stream = zlib_state;
    int result = run(stream, inflate, Z_BLOCK, flow);
    if (result != Z_OK || !(stream->data_type & IS_BEFORE_BLOCK))
        return result_of(result);
    inflateReset(stream);
    return STEP_ENDS_MEMBER;
}

static void close_packer(void *stream) {
    deflateEnd(stream);
    release(stream);
}

static void *open_packer(unsigned threads) {
    (void)threads;
    z_stream *stream = allocate_zeroed(sizeof *stream);
    int result =
        deflateInit2(stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WITH_GZIP_HEADER + MAX_WBITS,
                     DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    die_if_out_of_memory(result != Z_OK);
    return hold(stream, close_packer);
}

static enum step_result pack(void *stream, struct flow *flow) {
    return result_of(run(stream, deflate, flow->is_last ? Z_FINISH : Z_NO_FLUSH, flow));
}

const struct codec zlib_codec = {
    .unpacker = {open_unpacker, unpack},
    .packer = {open_packer, pack},
};
