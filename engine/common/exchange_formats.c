#include "common/exchange_formats.h"

const struct exchange exchanges[] = {
    [FORMAT_GUAVA] = {"guava", "a Guava filter", bitsift_import_guava, bitsift_export_guava, 0},
    [FORMAT_BITSET] = {"bitset", "a BitSet", bitsift_import_bitset, bitsift_export_bitset, 31},
    [FORMAT_ROARING] = {"roaring", "a 32-bit Roaring bitmap", bitsift_import_roaring,
                        bitsift_export_roaring, 32},
    [FORMAT_ROARING64] = {"roaring64", "a 64-bit Roaring bitmap", bitsift_import_roaring64,
                          bitsift_export_roaring64, 63},
    [FORMAT_REDIS_BITMAP] = {"redis-bitmap", "a Redis bitmap", bitsift_import_redis_bitmap,
                             bitsift_export_redis_bitmap, 32},
    [FORMAT_REDISBLOOM] = {.name = "redisbloom"}, /* import has a way of its own for it */
};

const char *import_format_name(unsigned format) {
    return format < sizeof exchanges / sizeof *exchanges ? exchanges[format].name : NULL;
}

const char *export_format_name(unsigned format) {
    return format < FORMAT_REDISBLOOM ? exchanges[format].name : NULL;
}
