/* The reader of RedisBloom's dumps. The first byte says whether the stream's length is known. */
#include "exercise.h"

#include <string.h>

enum { CHAIN_BYTES = 20, SUB_FILTER_BYTES = 53 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    bitsift_key dump = {data + 1, size - 1}, unread = dump;
    bitsift_stream stream = bitsift_memory_stream(&unread);
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    /* Without the length, only a cap keeps a header from asking for any amount. */
    if (data[0] % 2) {
        stream.length = 0;
        options.max_bytes = 1 << 20;
    }
    bitsift_set *set;
    if (bitsift_import_redisbloom(&stream, &options, &set) < 0)
        return 0;
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    size_t header_size = CHAIN_BYTES + (size_t)SUB_FILTER_BYTES * info.imported_stages;
    uint64_t dump_size, count;
    memcpy(&count, dump.data, sizeof count);
    REQUIRE(bitsift_redisbloom_dump_size(dump.data, header_size, &dump_size) == BITSIFT_OK);
    REQUIRE(dump_size == dump.size && info.count == count);
    REQUIRE(info.imported_error_rate >= 0 && info.imported_error_rate <= 1);
    exercise(set);
    return 0;
}
