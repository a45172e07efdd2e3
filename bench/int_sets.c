/* Work on many sets of integers:  int_sets bitsift|croaring FILE...
 * Each file is one set, of values and commas. It prints each job's median microseconds and its
 * result, and then the bytes of all the sets. The operations take each set with the next. */
#include "bitsift.h"
#include "support.h"

#include <inttypes.h>
#include <roaring/roaring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SETS = 1000, MOST_VALUES = 1 << 20, ROUNDS = 301, FIXED_HEADER_BYTES = 8192 + 128 };

struct library {
    void *(*make)(const uint64_t *values, size_t count);
    uint64_t (*saved_bytes)(const uint64_t *values, size_t count);
    void *(*copy)(const void *set);
    void (*release)(void *set);
    uint64_t (*count_of)(const void *a, const void *b, bool is_or);
    uint64_t (*combine)(void *a, const void *b, bool is_or);
    uint64_t (*count)(const void *set);
};

static void require(bool has_succeeded) {
    if (!has_succeeded)
        exit(1);
}

static void *make_ours(const uint64_t *values, size_t count) {
    bitsift_bitmap *bitmap;
    require(bitsift_bitmap_create(NULL, &bitmap) == BITSIFT_OK &&
            bitsift_bitmap_set_batch(bitmap, values, count, NULL, NULL) == BITSIFT_OK &&
            bitsift_bitmap_compact(bitmap) == BITSIFT_OK);
    return bitmap;
}

static uint64_t saved_bytes_of_ours(const uint64_t *values, size_t count) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_set *set;
    options.structure = BITSIFT_BITMAP;
    require(bitsift_create(&options, &set) == BITSIFT_OK &&
            bitsift_add_int_batch(set, (const int64_t *)values, count, NULL, NULL) == BITSIFT_OK);
    uint64_t bytes = bitsift_saved_size(set) - FIXED_HEADER_BYTES;
    bitsift_free(set);
    return bytes;
}

static void *copy_ours(const void *set) {
    bitsift_bitmap *copy;
    require(bitsift_bitmap_copy(set, &copy) == BITSIFT_OK);
    return copy;
}

static void release_ours(void *set) {
    bitsift_bitmap_free(set);
}

static uint64_t count_of_ours(const void *a, const void *b, bool is_or) {
    return bitsift_bitmap_combined_count(a, is_or ? BITSIFT_OR : BITSIFT_AND, b);
}

static uint64_t combine_ours(void *a, const void *b, bool is_or) {
    uint64_t count;
    require(bitsift_bitmap_combine(a, is_or ? BITSIFT_OR : BITSIFT_AND, b, &count) == BITSIFT_OK);
    return count;
}

static uint64_t count_ours(const void *set) {
    return bitsift_bitmap_count(set);
}

static void *make_roaring(const uint64_t *values, size_t count) {
    roaring_bitmap_t *bitmap = roaring_bitmap_create();
    for (size_t i = 0; i < count; i++)
        roaring_bitmap_add(bitmap, (uint32_t)values[i]);
    roaring_bitmap_run_optimize(bitmap);
    roaring_bitmap_shrink_to_fit(bitmap);
    return bitmap;
}

static uint64_t saved_bytes_of_roaring(const uint64_t *values, size_t count) {
    roaring_bitmap_t *bitmap = make_roaring(values, count);
    uint64_t bytes = roaring_bitmap_portable_size_in_bytes(bitmap);
    roaring_bitmap_free(bitmap);
    return bytes;
}

static void *copy_roaring(const void *set) {
    return roaring_bitmap_copy(set);
}

static void release_roaring(void *set) {
    roaring_bitmap_free(set);
}

static uint64_t count_of_roaring(const void *a, const void *b, bool is_or) {
    return is_or ? roaring_bitmap_or_cardinality(a, b) : roaring_bitmap_and_cardinality(a, b);
}

static uint64_t combine_roaring(void *a, const void *b, bool is_or) {
    (is_or ? roaring_bitmap_or_inplace : roaring_bitmap_and_inplace)(a, b);
    return roaring_bitmap_get_cardinality(a);
}

static uint64_t count_roaring(const void *set) {
    return roaring_bitmap_get_cardinality(set);
}

static const struct library ours = {make_ours,     saved_bytes_of_ours, copy_ours, release_ours,
                                    count_of_ours, combine_ours,        count_ours};
static const struct library roaring = {make_roaring,    saved_bytes_of_roaring, copy_roaring,
                                       release_roaring, count_of_roaring,       combine_roaring,
                                       count_roaring};

enum job { AND, OR, AND_COUNT, OR_COUNT, COUNT, JOBS };

static const char *const job_names[JOBS] = {"and", "or", "and-count", "or-count", "count"};
static void *sets[MOST_SETS], *copies[MOST_SETS];

static uint64_t run_job(const struct library *library, enum job job, size_t count) {
    uint64_t result = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        if (job == COUNT)
            result += library->count(sets[i]);
        else if (job == AND_COUNT || job == OR_COUNT)
            result += library->count_of(sets[i], sets[i + 1], job == OR_COUNT);
        else
            result += library->combine(copies[i], sets[i + 1], job == OR);
    }
    return result;
}

static void time_job(const struct library *library, enum job job, size_t count) {
    double times[ROUNDS];
    uint64_t result = 0;
    size_t copy_count = job == AND || job == OR ? count : 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < copy_count; i++)
            copies[i] = library->copy(sets[i]);
        double start = nanoseconds_now();
        result = run_job(library, job, count);
        times[round] = (nanoseconds_now() - start) / 1e3;
        for (size_t i = 0; i < copy_count; i++)
            library->release(copies[i]);
    }
    printf("%s\t%.3f\t%" PRIu64 "\n", job_names[job], median_of(times, ROUNDS), result);
}

static size_t read_values(const char *path, uint64_t *values) {
    FILE *file = fopen(path, "r");
    require(file != NULL);
    size_t count = 0;
    while (count < MOST_VALUES && fscanf(file, "%" SCNu64 ",", &values[count]) == 1)
        count++;
    fclose(file);
    return count;
}

int main(int argc, char **argv) {
    static uint64_t values[MOST_VALUES];
    require(argc > 3 && argc - 2 <= MOST_SETS);
    const struct library *library = strcmp(argv[1], "bitsift") == 0 ? &ours : &roaring;
    size_t count = (size_t)argc - 2;
    uint64_t saved = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = read_values(argv[2 + i], values);
        saved += library->saved_bytes(values, size);
        sets[i] = library->make(values, size);
    }
    /* Copies leave no freed pieces in the allocator's caches, which would count as used. */
    size_t before = heap_in_use();
    for (size_t i = 0; i < count; i++)
        copies[i] = library->copy(sets[i]);
    size_t memory = heap_in_use() - before;
    for (size_t i = 0; i < count; i++)
        library->release(copies[i]);
    for (enum job job = 0; job < JOBS; job++)
        time_job(library, job, count);
    printf("bytes of memory\t%zu\t\nbytes saved\t%" PRIu64 "\t\n", memory, saved);
    return 0;
}
