/* How the chunks of a dump are numbered. Iterator 1 carries a header.
 *
 * In bitsift's dumps 2, 3, ... carry the set's saved bytes in order. Above its low bits such an
 * iterator holds the value's count of changes. RedisBloom's dumps are only ever loaded.
 *
 * bitsift's header is the struct dump_header of bitsift_protocol.h. Its other chunks may be cut
 * anywhere. */
#ifndef CHUNKS_H
#define CHUNKS_H

#include "commands.h"

enum { HEADER_NUMBER = 1, FIRST_NUMBER = 2, NUMBER_BITS = 20 };

static inline uint64_t number_of(long long iterator) {
    return (uint64_t)iterator % (1 << NUMBER_BITS);
}

#endif
