/* The BitSet importer. What loads must export as it came, less the zeros at its end. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input in = {data, size}, out = in;
    bitsift_stream reading = stream_over(&in), writing = stream_over(&out);
    bitsift_set *set;
    REQUIRE(bitsift_import_bitset(&reading, NULL, &set) == BITSIFT_OK);
    REQUIRE(bitsift_export_bitset(set, &writing) == BITSIFT_OK);
    for (size_t i = 0; i < out.size; i++)
        REQUIRE(out.data[i] == 0);
    exercise(set);
    return 0;
}
