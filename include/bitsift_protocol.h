/* What the Redis module and its client in the tool must agree on. It is not installed, and is no
 * part of the library. */
#ifndef BITSIFT_PROTOCOL_H
#define BITSIFT_PROTOCOL_H

#include <stdint.h>

enum { MAX_SHARDS = 16384 };

/* The replies that a client acts on. The words are RedisBloom's. */
#define REPLY_NOT_FOUND "ERR not found"
#define REPLY_EXISTS "ERR item exists"

/* The first chunk of BF.SCANDUMP and BF.LOADCHUNK. */
struct dump_header {
    char magic[8];
    uint64_t total; /* of the saved bytes that follow */
};

static inline struct dump_header dump_header_for(uint64_t total) {
    return (struct dump_header){{'B', 'I', 'T', 'S', 'I', 'F', 'T', '1'}, total};
}

#endif
