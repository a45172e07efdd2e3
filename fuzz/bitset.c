/* The BitSet importer. What loads must export as it came, less the zeros at its end. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bitsift_key in = {data, size}, out = in;
    bitsift_stream reading = bitsift_memory_stream(&in), writing = matching_stream(&out);
    bitsift_set *set;
    bitsift_status status = bitsift_import_bitset(&reading, NULL, &set);
    /* Only a whole file of another format is refused, and the shortest is an empty Roaring one. */
    if (status == BITSIFT_ERROR_FORMAT && size >= 8)
        return 0;
    REQUIRE(status == BITSIFT_OK);
    REQUIRE(bitsift_export_bitset(set, &writing) == BITSIFT_OK);
    for (size_t i = size - out.size; i < size; i++)
        REQUIRE(data[i] == 0);
    exercise(set);
    return 0;
}
