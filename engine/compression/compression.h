/* The compression formats. A new one is a file that defines its codec, a stand-in for that in
 * without/, and a row in compression.c. */
#ifndef COMPRESSION_COMPRESSION_H
#define COMPRESSION_COMPRESSION_H

#include "compression/codec.h"

/* Where a format lets zero bytes follow a member. */
enum padding { NO_PADDING, PADDING_AT_END, PADDING_IN_FOURS };

struct compression {
    const char *name, *suffix, *library;
    /* What its data may start with, in hexadecimal. A '?' stands for any digit. */
    const char *magics[2];
    enum padding padding;
    const struct codec *codecs[2]; /* the better first */
};

/* The format of a regular file from its present offset on, or NULL. The offset stays. */
const struct compression *compression_at(int fd);
/* The format that data with this start has, or NULL. `*may_match` says whether more bytes could
 * still make it one. */
const struct compression *compression_by_magic(const char *start, size_t size, bool *may_match);
const struct compression *compression_by_name(const char *path);

/* Its data need not say that it was packed with a dictionary, and then looks damaged. */
static inline bool may_need_dictionary(const struct compression *compression) {
    return compression->codecs[0] == &zstd_codec;
}

/* NULL in a build without its library. */
const struct codec *codec_of(const struct compression *compression);

#endif
