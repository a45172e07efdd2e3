/* Unpacks gzip data as it arrives. zlib's gzread would pass over a damaged member in silence. */
#ifndef GUNZIP_H
#define GUNZIP_H

#include "batch.h"

#include <zlib.h>

struct gunzip {
    z_stream stream;
    bool is_in_member;
    struct buffer packed;
};

struct gunzip *open_gunzip(void);
void close_gunzip(struct gunzip *gunzip);

/* Call it after putting new bytes in `packed`, which is free once unpack has given nothing. */
void take_packed(struct gunzip *gunzip);
/* Appends up to `wanted` bytes, for which there must be room. False if the data is damaged. */
bool unpack(struct gunzip *gunzip, struct buffer *text, size_t wanted);

#endif
