/* Two designs for a window of 10M keys, over 100M hashes:  generations window|blocked|table
 *
 * The first is the library's. The others keep a plain filter for each quarter of the window, five
 * in all, and drop the oldest whole. Prints the nanoseconds a key, and the bytes. */
#include "bitsift.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

enum { WINDOW_KEYS = 10000000, KEYS = 100000000, BATCH = 2000, GENERATIONS = 5 };

static bitsift_set *sets[GENERATIONS]; /* the newest first */
static size_t set_count;

static void require(bitsift_status status) {
    if (status < 0) {
        fprintf(stderr, "%s\n", bitsift_status_text(status));
        exit(1);
    }
}

static void begin_generation(void) {
    bitsift_set *oldest = sets[GENERATIONS - 1];
    for (size_t i = GENERATIONS - 1; i > 0; i--)
        sets[i] = sets[i - 1];
    sets[0] = oldest;
    require(bitsift_clear(oldest));
}

/* Returns how many of the keys were new. */
static size_t add_batch(bitsift_hash *hashes) {
    uint8_t answers[BATCH];
    size_t count = BATCH, new_keys = 0;
    for (size_t older = 1; older < set_count; older++) {
        require(bitsift_may_contain_hash_batch(sets[older], hashes, count, answers));
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            hashes[kept] = hashes[i];
            kept += !answers[i];
        }
        count = kept;
    }
    require(bitsift_add_if_new_hash_batch(sets[0], hashes, count, answers, NULL));
    for (size_t i = 0; i < count; i++)
        new_keys += answers[i];
    return new_keys;
}

static uint64_t make_sets(const char *design) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    if (strcmp(design, "window") == 0) {
        set_count = 1;
        options.window_keys = WINDOW_KEYS;
    } else {
        set_count = GENERATIONS;
        options.structure = strcmp(design, "table") == 0 ? BITSIFT_TABLE : BITSIFT_BLOCKED;
        options.capacity = WINDOW_KEYS / (GENERATIONS - 1) + BATCH;
        options.error_rate = BITSIFT_DEFAULT_ERROR_RATE / GENERATIONS;
    }
    for (size_t i = 0; i < set_count; i++)
        require(bitsift_create(&options, &sets[i]));
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(sets[0], &info);
    return info.bytes * set_count;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    uint64_t bytes = make_sets(argv[1]), in_generation = 0;
    double start = nanoseconds_now();
    for (uint64_t first = 0; first < KEYS; first += BATCH) {
        bitsift_hash hashes[BATCH];
        for (uint64_t i = 0; i < BATCH; i++) {
            /* A quarter of the keys repeat one of the last four million. */
            uint64_t draw = scramble(~(first + i));
            uint64_t key = first + i - (draw % 4 == 0 ? draw >> 42 : 0);
            hashes[i] = (bitsift_hash){scramble(key), key};
        }
        in_generation += add_batch(hashes);
        if (set_count > 1 && in_generation >= WINDOW_KEYS / (GENERATIONS - 1)) {
            begin_generation();
            in_generation = 0;
        }
    }
    printf("%.2f\t%llu\n", (nanoseconds_now() - start) / KEYS, (unsigned long long)bytes);
    return 0;
}
