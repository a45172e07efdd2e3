/* A codec packs and unpacks one compression format through one library, from bytes in memory to
 * bytes in memory. Packed data is any number of members, one after another, each of which starts
 * afresh and has its own checksum. What lies between members is for the caller to deal with. */
#ifndef COMPRESSION_CODEC_H
#define COMPRESSION_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A step moves both pointers on past what it used. Each size is below 4 GiB. */
struct flow {
    const uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
    bool is_last; /* for packing: no input follows this */
};

enum step_result {
    STEP_GOES_ON,
    STEP_ENDS_MEMBER, /* all of its output has been given; an unpacker is ready for another */
    STEP_MEETS_DAMAGE,
    STEP_LACKS_MEMORY,
    STEP_LACKS_DICTIONARY,
};

struct coder {
    /* Returns the state that `step` takes, which its scope holds. A packer's output does not depend
     * on the number of threads that it may use. */
    void *(*open)(unsigned threads);
    enum step_result (*step)(void *state, struct flow *flow);
};

enum { MEMBER_START_BYTES = 18 };

/* All zeros in a build without the library. */
struct codec {
    struct coder unpacker, packer;
    /* Optional. How much text the unpacker must keep for the member that starts so. */
    uint64_t (*window_bytes)(const uint8_t start[MEMBER_START_BYTES]);
};

extern const struct codec zlib_codec, isal_codec, zstd_codec, lzma_codec, bz2_codec;

/* Takes a step of zlib's unpacker that stops at the end of a member's header, with
 * STEP_ENDS_MEMBER. */
enum step_result read_gzip_header(void *zlib_state, struct flow *flow);

static inline void advance_flow(struct flow *flow, size_t in_left, size_t out_left) {
    flow->in += flow->in_size - in_left;
    flow->in_size = in_left;
    flow->out += flow->out_size - out_left;
    flow->out_size = out_left;
}

#endif
