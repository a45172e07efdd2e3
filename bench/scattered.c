/* A million random 63-bit IDs, added in no order:  scattered bitsift|croaring
 * Prints the nanoseconds or the bytes for each ID, and the result. */
#include "bitsift.h"
#include "support.h"

#include <inttypes.h>
#include <roaring/roaring64.h>
#include <stdio.h>
#include <string.h>

enum { IDS = 1000000 };

static uint64_t ids[IDS];
static uint8_t answers[IDS];

struct figures {
    double set, test;
    uint64_t memory, saved;
};

static struct figures run_ours(void) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_set *set;
    options.structure = BITSIFT_BITMAP;
    size_t heap = heap_in_use();
    if (bitsift_create(&options, &set) < 0)
        exit(1);
    double start = nanoseconds_now();
    bitsift_bitmap_set_batch(bitsift_bitmap_of(set), ids, IDS, NULL, NULL);
    double middle = nanoseconds_now();
    bitsift_bitmap_get_batch(bitsift_bitmap_of(set), ids, IDS, answers);
    struct figures figures = {middle - start, nanoseconds_now() - middle, heap_in_use() - heap, 0};
    figures.saved = bitsift_saved_size(set);
    bitsift_free(set);
    return figures;
}

static struct figures run_roaring(void) {
    size_t heap = heap_in_use();
    roaring64_bitmap_t *bitmap = roaring64_bitmap_create();
    double start = nanoseconds_now();
    roaring64_bitmap_add_many(bitmap, IDS, ids);
    double middle = nanoseconds_now();
    for (size_t i = 0; i < IDS; i++)
        answers[i] = roaring64_bitmap_contains(bitmap, ids[i]);
    struct figures figures = {middle - start, nanoseconds_now() - middle, 0, 0};
    roaring64_bitmap_shrink_to_fit(bitmap);
    figures.memory = heap_in_use() - heap;
    figures.saved = roaring64_bitmap_portable_size_in_bytes(bitmap);
    roaring64_bitmap_free(bitmap);
    return figures;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    for (size_t i = 0; i < IDS; i++)
        ids[i] = scramble(i) >> 1;
    struct figures figures = strcmp(argv[1], "bitsift") == 0 ? run_ours() : run_roaring();
    uint64_t found = 0;
    for (size_t i = 0; i < IDS; i++)
        found += answers[i];
    printf("set, ns\t%.1f\t\ntest, ns\t%.1f\t%" PRIu64 "\n", figures.set / IDS, figures.test / IDS,
           found);
    printf("bytes of memory\t%.2f\t\nbytes saved\t%.2f\t\n", (double)figures.memory / IDS,
           (double)figures.saved / IDS);
    return 0;
}
