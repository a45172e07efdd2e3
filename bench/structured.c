/* structured KEYS RATE PROBES FORMAT_VERSION
 * Fills a filter with vectors of 32 floats, each 1 or -1, which are the fast hash's worst ordinary
 * keys. Prints how many other such vectors it then claims. */
#include "bitsift.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 1000, FLOATS = 32 };

/* One-to-one, so that the vectors are distinct and differ in all their places. */
static uint32_t signs_of(uint64_t number) {
    uint32_t signs = (uint32_t)number * 2654435761U;
    return (signs ^ signs >> 15) * 0x85ebca6bU;
}

static const bitsift_key *batch_from(uint64_t first) {
    static float vectors[BATCH][FLOATS];
    static bitsift_key keys[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        uint32_t signs = signs_of(first + i);
        for (unsigned place = 0; place < FLOATS; place++)
            vectors[i][place] = signs >> place & 1 ? -1 : 1;
        keys[i] = (bitsift_key){vectors[i], sizeof vectors[i]};
    }
    return keys;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.capacity = strtoull(argv[1], NULL, 10);
    options.error_rate = strtod(argv[2], NULL);
    options.imitated_version = strtoull(argv[4], NULL, 10);
    uint64_t end = options.capacity + strtoull(argv[3], NULL, 10), claimed = 0;
    bitsift_set *set;
    bitsift_status status = bitsift_create(&options, &set);
    for (uint64_t at = 0; at < options.capacity && status == BITSIFT_OK; at += BATCH)
        status = bitsift_add_batch(set, batch_from(at), BATCH, NULL, NULL);
    for (uint64_t at = options.capacity; at < end && status == BITSIFT_OK; at += BATCH) {
        uint8_t found[BATCH] = {0};
        status = bitsift_may_contain_batch(set, batch_from(at), BATCH, found);
        for (size_t i = 0; i < BATCH; i++)
            claimed += found[i];
    }
    printf("%" PRIu64 "\n", claimed);
    bitsift_free(set);
    return status != BITSIFT_OK;
}
