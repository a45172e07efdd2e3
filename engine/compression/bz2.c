/* bzip2, whose members are called streams. */
#include "compression/codec.h"

#include "common/memory.h"

#include <bzlib.h>

static void point_at(bz_stream *stream, const struct flow *flow) {
    stream->next_in = (char *)flow->in;
    stream->avail_in = (unsigned)flow->in_size;
    stream->next_out = (char *)flow->out;
    stream->avail_out = (unsigned)flow->out_size;
}

static enum step_result finish_step(const bz_stream *stream, struct flow *flow, int result) {
    advance_flow(flow, stream->avail_in, stream->avail_out);
    if (result >= 0)
        return result == BZ_STREAM_END ? STEP_ENDS_MEMBER : STEP_GOES_ON;
    return result == BZ_MEM_ERROR ? STEP_LACKS_MEMORY : STEP_MEETS_DAMAGE;
}

static void begin_member(bz_stream *stream) {
    die_if_out_of_memory(BZ2_bzDecompressInit(stream, 0, false) != BZ_OK);
}

static void close_unpacker(void *stream) {
    BZ2_bzDecompressEnd(stream);
    release(stream);
}

static void *open_unpacker(unsigned threads) {
    (void)threads;
    bz_stream *stream = allocate_zeroed(sizeof *stream);
    begin_member(stream);
    return hold(stream, close_unpacker);
}

static enum step_result unpack(void *stream, struct flow *flow) {
    point_at(stream, flow);
    enum step_result result = finish_step(stream, flow, BZ2_bzDecompress(stream));
    if (result == STEP_ENDS_MEMBER) {
        BZ2_bzDecompressEnd(stream);
        begin_member(stream);
    }
    return result;
}

static void close_packer(void *stream) {
    BZ2_bzCompressEnd(stream);
    release(stream);
}

static void *open_packer(unsigned threads) {
    enum { LARGEST_BLOCKS = 9 };
    (void)threads;
    bz_stream *stream = allocate_zeroed(sizeof *stream);
    die_if_out_of_memory(BZ2_bzCompressInit(stream, LARGEST_BLOCKS, 0, 0) != BZ_OK);
    return hold(stream, close_packer);
}

static enum step_result pack(void *stream, struct flow *flow) {
    point_at(stream, flow);
    return finish_step(stream, flow, BZ2_bzCompress(stream, flow->is_last ? BZ_FINISH : BZ_RUN));
}

const struct codec bz2_codec = {
    .unpacker = {open_unpacker, unpack},
    .packer = {open_packer, pack},
};
