/* The Guava importer. The first byte picks the funnel. What loads must export as it came. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.funnel = (bitsift_funnel)(1 + data[0] % BITSIFT_FUNNEL_LONG);
    bitsift_key in = {data + 1, size - 1}, out = in;
    bitsift_stream reading = bitsift_memory_stream(&in), writing = matching_stream(&out);
    bitsift_set *set;
    if (bitsift_import_guava(&reading, &options, &set) < 0)
        return 0;
    REQUIRE(bitsift_export_guava(set, &writing) == BITSIFT_OK && out.size == in.size);
    exercise(set);
    return 0;
}
