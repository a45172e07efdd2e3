/* Bitmap work on 100M bits:  bitmaps bitsift|croaring VALUES
 * Prints each job's median milliseconds and its result. Peers.java does the same for BitSet. */
#include "bitsift.h"
#include "support.h"

#include <inttypes.h>
#include <roaring/roaring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BITS = 100000000, ROUNDS = 3, BLOCK = 4096 };
enum job { SET, TEST, AND_COUNT, OR_COUNT, AND, OR, JOBS };

static const char *const job_names[JOBS] = {"set", "test", "and-count", "or-count", "and", "or"};
static double times[JOBS][ROUNDS];
static uint64_t results[JOBS];

#define TIME(job, work)                                                                            \
    do {                                                                                           \
        double start = nanoseconds_now();                                                          \
        work;                                                                                      \
        times[job][round] = (nanoseconds_now() - start) / 1e6;                                     \
    } while (0)

static uint64_t test_ours(const bitsift_bitmap *bitmap, const uint64_t *values, size_t count) {
    uint8_t answers[BLOCK];
    uint64_t found = 0;
    for (size_t at = 0; at < count; at += BLOCK) {
        size_t size = count - at < BLOCK ? count - at : BLOCK;
        bitsift_bitmap_get_batch(bitmap, values + at, size, answers);
        for (size_t i = 0; i < size; i++)
            found += answers[i];
    }
    return found;
}

static void run_ours(const uint64_t *values, size_t count, int round) {
    bitsift_bitmap *a, *b, *copy;
    if (bitsift_bitmap_create(NULL, &a) < 0 || bitsift_bitmap_create(NULL, &b) < 0)
        exit(1);
    TIME(SET, bitsift_bitmap_set_batch(a, values, count, NULL, NULL));
    bitsift_bitmap_set_batch(b, values + count, count, NULL, NULL);
    results[SET] = bitsift_bitmap_count(a);
    TIME(TEST, results[TEST] = test_ours(a, values + count, count));
    for (int is_or = 0; is_or < 2; is_or++) {
        bitsift_operation operation = is_or ? BITSIFT_OR : BITSIFT_AND;
        TIME(AND_COUNT + is_or,
             results[AND_COUNT + is_or] = bitsift_bitmap_combined_count(a, operation, b));
        if (bitsift_bitmap_copy(a, &copy) < 0)
            exit(1);
        TIME(AND + is_or, bitsift_bitmap_combine(copy, operation, b, &results[AND + is_or]));
        bitsift_bitmap_free(copy);
    }
    bitsift_bitmap_free(a);
    bitsift_bitmap_free(b);
}

static uint64_t test_roaring(const roaring_bitmap_t *bitmap, const uint32_t *values, size_t count) {
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += roaring_bitmap_contains(bitmap, values[i]);
    return found;
}

static uint64_t combine_roaring(roaring_bitmap_t *a, const roaring_bitmap_t *b, int is_or) {
    (is_or ? roaring_bitmap_or_inplace : roaring_bitmap_and_inplace)(a, b);
    return roaring_bitmap_get_cardinality(a);
}

static void run_roaring(const uint32_t *values, size_t count, int round) {
    roaring_bitmap_t *a = roaring_bitmap_create(), *b = roaring_bitmap_create();
    TIME(SET, roaring_bitmap_add_many(a, count, values));
    roaring_bitmap_add_many(b, count, values + count);
    results[SET] = roaring_bitmap_get_cardinality(a);
    TIME(TEST, results[TEST] = test_roaring(a, values + count, count));
    for (int is_or = 0; is_or < 2; is_or++) {
        TIME(AND_COUNT + is_or,
             results[AND_COUNT + is_or] =
                 (is_or ? roaring_bitmap_or_cardinality : roaring_bitmap_and_cardinality)(a, b));
        roaring_bitmap_t *copy = roaring_bitmap_copy(a);
        TIME(AND + is_or, results[AND + is_or] = combine_roaring(copy, b, is_or));
        roaring_bitmap_free(copy);
    }
    roaring_bitmap_free(a);
    roaring_bitmap_free(b);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    size_t count = strtoull(argv[2], NULL, 10);
    uint64_t *wide = malloc(2 * count * sizeof *wide);
    uint32_t *narrow = malloc(2 * count * sizeof *narrow);
    if (!wide || !narrow)
        exit(1);
    for (size_t i = 0; i < 2 * count; i++)
        wide[i] = narrow[i] = (uint32_t)((scramble(i) >> 1) % BITS);
    for (int round = 0; round < ROUNDS; round++) {
        if (strcmp(argv[1], "bitsift") == 0)
            run_ours(wide, count, round);
        else
            run_roaring(narrow, count, round);
    }
    for (int job = 0; job < JOBS; job++)
        printf("%s\t%.4f\t%" PRIu64 "\n", job_names[job], median_of(times[job], ROUNDS),
               results[job]);
    free(wide);
    free(narrow);
    return 0;
}
