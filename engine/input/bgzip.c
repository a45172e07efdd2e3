#include "input/bgzip.h"

#include <string.h>

enum { END_BLOCK_BYTES = 28 };

/* Its only extra field is named "BC", and holds the member's size less one. */
static bool is_block(const struct bgzip_watch *watch) {
    return watch->header_size == sizeof watch->header &&
           memcmp(watch->header, "\x1f\x8b\x08\x04", 4) == 0 &&
           memcmp(watch->header + 10, "\6\0BC\2\0", 6) == 0;
}

void watch_member(struct bgzip_watch *watch, const uint8_t *bytes, size_t size, bool has_ended) {
    for (size_t i = 0; i < size && watch->header_size < sizeof watch->header; i++)
        watch->header[watch->header_size++] = bytes[i];
    if (!has_ended)
        return;
    if (is_block(watch))
        watch->awaits_end_block = watch->header[16] + 256 * watch->header[17] + 1 > END_BLOCK_BYTES;
    watch->header_size = 0;
}
