/* xz, whose members are called streams. */
#include "compression/codec.h"

#include "common/memory.h"

#include <lzma.h>

static enum step_result step(void *state, struct flow *flow) {
    lzma_stream *stream = state;
    stream->next_in = flow->in;
    stream->avail_in = flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = flow->out_size;
    lzma_ret result = lzma_code(stream, flow->is_last ? LZMA_FINISH : LZMA_RUN);
    advance_flow(flow, stream->avail_in, stream->avail_out);
    if (result == LZMA_OK || result == LZMA_BUF_ERROR)
        return STEP_GOES_ON;
    if (result == LZMA_STREAM_END)
        return STEP_ENDS_MEMBER;
    return result == LZMA_MEM_ERROR ? STEP_LACKS_MEMORY : STEP_MEETS_DAMAGE;
}

static void begin_member(lzma_stream *stream) {
    die_if_out_of_memory(lzma_stream_decoder(stream, UINT64_MAX, 0) != LZMA_OK);
}

static void close_stream(void *stream) {
    lzma_end(stream);
    release(stream);
}

static void *open_unpacker(unsigned threads) {
    (void)threads;
    lzma_stream *stream = allocate_zeroed(sizeof *stream);
    begin_member(stream);
    return hold(stream, close_stream);
}

static enum step_result unpack(void *stream, struct flow *flow) {
    enum step_result result = step(stream, flow);
    if (result == STEP_ENDS_MEMBER)
        begin_member(stream);
    return result;
}

static void *open_packer(unsigned threads) {
    enum { MOST_THREADS = 4 }; /* each takes about 170 MB */
    lzma_stream *stream = allocate_zeroed(sizeof *stream);
    lzma_mt options = {.threads = threads < MOST_THREADS ? threads : MOST_THREADS,
                       .preset = LZMA_PRESET_DEFAULT,
                       .check = LZMA_CHECK_CRC64};
    die_if_out_of_memory(lzma_stream_encoder_mt(stream, &options) != LZMA_OK);
    return hold(stream, close_stream);
}

const struct codec lzma_codec = {
    .unpacker = {open_unpacker, unpack},
    .packer = {open_packer, step},
};
