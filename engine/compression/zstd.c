/* zstd, whose members are called frames. */
#include "compression/codec.h"

#include "common/memory.h"

#include <zstd.h>
#include <zstd_errors.h>

static enum step_result finish_step(struct flow *flow, size_t used, size_t given, size_t result) {
    advance_flow(flow, flow->in_size - used, flow->out_size - given);
    if (!ZSTD_isError(result))
        return result == 0 ? STEP_ENDS_MEMBER : STEP_GOES_ON;
    ZSTD_ErrorCode error = ZSTD_getErrorCode(result);
    if (error == ZSTD_error_dictionary_wrong)
        return STEP_LACKS_DICTIONARY;
    return error == ZSTD_error_memory_allocation ? STEP_LACKS_MEMORY : STEP_MEETS_DAMAGE;
}

static void close_unpacker(void *context) {
    ZSTD_freeDCtx(context);
}

static void *open_unpacker(unsigned threads) {
    (void)threads;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    die_if_out_of_memory(!context);
    /* Public dumps are often packed with --long=31, which the library refuses by default. */
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return hold(context, close_unpacker);
}

static enum step_result unpack(void *context, struct flow *flow) {
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    size_t result = ZSTD_decompressStream(context, &out, &in);
    return finish_step(flow, in.pos, out.pos, result);
}

/* The header gives the window's logarithm, unless the window is the whole text (RFC 8878). */
static uint64_t window_bytes(const uint8_t start[MEMBER_START_BYTES]) {
    enum { SINGLE_SEGMENT = 0x20, LEAST_WINDOW_BITS = 10 };
    if (start[4] & SINGLE_SEGMENT)
        return ZSTD_getFrameContentSize(start, MEMBER_START_BYTES);
    return UINT64_C(1) << (LEAST_WINDOW_BITS + start[5] / 8);
}

static void close_packer(void *context) {
    ZSTD_freeCCtx(context);
}

static void *open_packer(unsigned threads) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    die_if_out_of_memory(!context);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    /* Any number of workers from 1 up gives the same bytes. A library without them declines. */
    ZSTD_CCtx_setParameter(context, ZSTD_c_nbWorkers, (int)threads);
    return hold(context, close_packer);
}

static enum step_result pack(void *context, struct flow *flow) {
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    size_t left =
        ZSTD_compressStream2(context, &out, &in, flow->is_last ? ZSTD_e_end : ZSTD_e_continue);
    enum step_result result = finish_step(flow, in.pos, out.pos, left);
    return result == STEP_ENDS_MEMBER && !flow->is_last ? STEP_GOES_ON : result;
}

const struct codec zstd_codec = {
    .unpacker = {open_unpacker, unpack},
    .packer = {open_packer, pack},
    .window_bytes = window_bytes,
};
