/* Both of Roaring's readers. What loads must come back equal from an export. */
#include "exercise.h"

#include <string.h>

typedef __typeof__(bitsift_import_roaring) importer;
typedef __typeof__(bitsift_export_roaring) exporter;

static ptrdiff_t collect(void *context, const void *bytes, size_t size) {
    bitsift_key *all = context;
    char *longer = realloc((void *)all->data, all->size + size);
    REQUIRE(longer != NULL);
    memcpy(longer + all->size, bytes, size);
    *all = (bitsift_key){longer, all->size + size};
    return (ptrdiff_t)size;
}

static bitsift_status import_from(importer *import, bitsift_key bytes, bool knows_length,
                                  bitsift_set **set) {
    bitsift_stream stream = bitsift_memory_stream(&bytes);
    if (!knows_length)
        stream.length = 0;
    return import(&stream, NULL, set);
}

static void go_round(importer *import, exporter *export, bitsift_key bytes) {
    bitsift_set *set, *again;
    bitsift_status status = import_from(import, bytes, true, &set);
    REQUIRE(import_from(import, bytes, false, &again) == status);
    bitsift_free(again);
    if (status < 0)
        return;
    bitsift_key exported = {0};
    REQUIRE(export(set, &(bitsift_stream){.write = collect, .context = &exported}) == BITSIFT_OK);
    REQUIRE(import_from(import, exported, true, &again) == BITSIFT_OK);
    REQUIRE(bitsift_bitmap_equals(bitsift_bitmap_of(set), bitsift_bitmap_of(again)));
    free((void *)exported.data);
    bitsift_free(again);
    exercise(set);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    go_round(bitsift_import_roaring, bitsift_export_roaring, (bitsift_key){data, size});
    go_round(bitsift_import_roaring64, bitsift_export_roaring64, (bitsift_key){data, size});
    return 0;
}
