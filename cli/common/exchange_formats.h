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
};

#define EXCHANGE_FORMAT_NAMES "guava, bitset, roaring, roaring64 or redis-bitmap"

typedef bitsift_status exporter(const bitsift_set *set, const bitsift_stream *stream);

struct exchange {
    const char *name, *noun;
    bitsift_status (*import)(const bitsift_stream *stream, const bitsift_options *options,
                             bitsift_set **set);
    exporter *export;
    unsigned value_bits; /* for a bitmap's format */
};

extern const struct exchange exchanges[];

name_function exchange_format_name;

#endif
