/* The classic layout on 64-bit keys at 1%:  classic KEYS
 * Prints each job's nanoseconds a key and its result. Peers.java does the same for Guava. */
#include "bitsift.h"
#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 4000 };

static void time_job(bitsift_set *set, const char *name, uint64_t first, uint64_t count, bool add) {
    int64_t keys[BLOCK];
    uint8_t answers[BLOCK];
    uint64_t yes = 0;
    double start = nanoseconds_now();
    for (uint64_t at = 0; at < count; at += BLOCK) {
        size_t size = count - at < BLOCK ? count - at : BLOCK;
        for (size_t i = 0; i < size; i++)
            keys[i] = (int64_t)scramble(first + at + i);
        if ((add ? bitsift_add_int_batch(set, keys, size, answers, NULL)
                 : bitsift_may_contain_int_batch(set, keys, size, answers)) < 0)
            exit(1);
        for (size_t i = 0; i < size; i++)
            yes += answers[i];
    }
    printf("%s\t%.2f\t%" PRIu64 "\n", name, (nanoseconds_now() - start) / (double)count, yes);
}

int main(int argc, char **argv) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_set *set;
    options.structure = BITSIFT_CLASSIC;
    options.keys = BITSIFT_KEYS_INT;
    options.error_rate = 0.01;
    uint64_t keys = options.capacity = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    if (bitsift_create(&options, &set) < 0)
        return 2;
    time_job(set, "add", 0, keys, true);
    time_job(set, "hit", 0, keys / 10, false);
    time_job(set, "miss", keys, keys / 10, false);
    bitsift_free(set);
    return 0;
}
