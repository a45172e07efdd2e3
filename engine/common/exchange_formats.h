/* Other programs' formats, which import reads and export writes. */
#ifndef COMMON_EXCHANGE_FORMATS_H
#define COMMON_EXCHANGE_FORMATS_H

#include "bitsift.h"
#include "common/names.h"

enum exchange_format {
    FORMAT_GUAVA,
    FORMAT_BITSET,
    FORMAT_ROARING,
    FORMAT_ROARING64,
    FORMAT_REDIS_BITMAP,
    FORMAT_REDISBLOOM, /* last, as it is the one that cannot be written */
};

#define IMPORT_FORMAT_NAMES "guava, bitset, roaring, roaring64, redis-bitmap or redisbloom"
#define EXPORT_FORMAT_NAMES "guava, bitset, roaring, roaring64 or redis-bitmap"

typedef bitsift_status exporter(const bitsift_set *set, const bitsift_stream *stream);

struct exchange {
    const char *name, *noun;
    bitsift_status (*import)(const bitsift_stream *stream, const bitsift_options *options,
                             bitsift_set **set);
    exporter *export;
    unsigned value_bits; /* for a bitmap's format */
};

extern const struct exchange exchanges[];

name_function import_format_name, export_format_name;

#endif
