/* gzip, through ISA-L, which unpacks twice as fast as zlib and packs ten times as fast.
 *
 * zlib still reads each member's header. ISA-L 2.30 loses its place in one that comes in two
 * pieces, as any may from a pipe. */
#include "compression/codec.h"

#include "common/memory.h"

#include <isa-l/igzip_lib.h>

struct unpacker {
    struct inflate_state body;
    void *header;
    bool is_in_body;
};

static void close_unpacker(void *state) {
    struct unpacker *unpacker = state;
    let_go(unpacker->header);
    release(unpacker);
}

static void *open_unpacker(unsigned threads) {
    struct unpacker *unpacker = allocate_zeroed(sizeof *unpacker);
    unpacker->header = zlib_codec.unpacker.open(threads);
    return hold(unpacker, close_unpacker);
}

static enum step_result unpack(void *state, struct flow *flow) {
    struct unpacker *unpacker = state;
    struct inflate_state *body = &unpacker->body;
    if (!unpacker->is_in_body) {
        enum step_result result = read_gzip_header(unpacker->header, flow);
        if (result != STEP_ENDS_MEMBER)
            return result;
        isal_inflate_init(body);
        body->crc_flag = ISAL_GZIP_NO_HDR_VER; /* it checks the trailer */
        unpacker->is_in_body = true;
    }
    body->next_in = (uint8_t *)flow->in;
    body->avail_in = (uint32_t)flow->in_size;
    body->next_out = flow->out;
    body->avail_out = (uint32_t)flow->out_size;
    int result = isal_inflate(body);
    /* After damage in the body, its counts can be nonsense. */
    if (result == ISAL_DECOMP_OK || result == ISAL_INCORRECT_CHECKSUM)
        advance_flow(flow, body->avail_in, body->avail_out);
    if (result != ISAL_DECOMP_OK)
        return STEP_MEETS_DAMAGE;
    unpacker->is_in_body = body->block_state != ISAL_BLOCK_FINISH;
    return unpacker->is_in_body ? STEP_GOES_ON : STEP_ENDS_MEMBER;
}

struct packer {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

static void *open_packer(unsigned threads) {
    (void)threads;
    struct packer *packer = allocate_zeroed(sizeof *packer);
    isal_deflate_init(&packer->stream);
    packer->stream.gzip_flag = IGZIP_GZIP;
    packer->stream.level = 2;
    packer->stream.level_buf = packer->tables;
    packer->stream.level_buf_size = sizeof packer->tables;
    return hold(packer, release);
}

/* If ISA-L's main loop meets a text's first byte, it hashes the stream's address by mistake, and
 * one run in a few thousand gives other bytes. A short start that is flushed never reaches it. */
enum { FLUSHED_START_BYTES = 8 };

static enum step_result pack(void *packer, struct flow *flow) {
    struct isal_zstream *stream = &((struct packer *)packer)->stream;
    bool is_start = stream->total_in == 0 && flow->in_size > FLUSHED_START_BYTES;
    size_t held_back = is_start ? flow->in_size - FLUSHED_START_BYTES : 0;
    stream->next_in = (uint8_t *)flow->in;
    stream->avail_in = (uint32_t)(flow->in_size - held_back);
    stream->next_out = flow->out;
    stream->avail_out = (uint32_t)flow->out_size;
    stream->flush = is_start ? SYNC_FLUSH : NO_FLUSH;
    stream->end_of_stream = flow->is_last && !is_start;
    int result = isal_deflate(stream);
    advance_flow(flow, stream->avail_in + held_back, stream->avail_out);
    if (result != COMP_OK)
        return STEP_MEETS_DAMAGE;
    return stream->internal_state.state == ZSTATE_END ? STEP_ENDS_MEMBER : STEP_GOES_ON;
}

const struct codec isal_codec = {
    .unpacker = {open_unpacker, unpack},
    .packer = {open_packer, pack},
};
