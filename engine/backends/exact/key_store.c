#include "backends/exact/key_store.h"

#include "common/memory.h"

enum { SEGMENT_BYTES = 1 << SEGMENT_BITS, LEAST_BLOCK_BYTES = 64 << 10 };

static size_t segments_for(size_t size) {
    return (size + SEGMENT_BYTES - 1) / SEGMENT_BYTES;
}

static struct area add_area(struct key_store *store, const char *bytes, size_t size,
                            struct mapping *mapping) {
    struct area area = {bytes, size, (uint64_t)store->segment_count << SEGMENT_BITS, mapping};
    for (size_t i = 0; i < segments_for(size); i++)
        store->segments[store->segment_count++] = bytes + i * SEGMENT_BYTES;
    store->areas = resize(store->areas, (store->area_count + 1) * sizeof area);
    store->areas[store->area_count++] = area;
    store->next_area = store->area_count;
    return area;
}

/* What is left of a block is lost when the next begins, so blocks are large beside one request. */
static bool add_block(struct key_store *store, uint64_t size, uint64_t allowance) {
    uint64_t usual = smaller(larger(store->bytes / 2, 8 * size), SEGMENT_BYTES);
    uint64_t wanted = larger(smaller(larger(usual, LEAST_BLOCK_BYTES), allowance / 2), size);
    if (size > allowance || store->segment_count + segments_for(wanted) > MOST_SEGMENTS)
        return false;
    store->block = add_area(store, allocate_pages(wanted), wanted, NULL);
    store->bytes += wanted;
    store->used = 0;
    return true;
}

bool reserve_key_bytes(struct key_store *store, uint64_t size, uint64_t allowance) {
    size++; /* so that even an empty key has a place inside the block */
    while (store->used + size > store->block.size) {
        if (store->next_area == store->area_count)
            return add_block(store, size, allowance);
        store->block = store->areas[store->next_area++];
        store->used = 0;
    }
    return true;
}

void keep_mapping(struct key_store *store, struct mapping *mapping) {
    if (!mapping || mapping == store->file.mapping)
        return;
    bitsift_key file = mapped_bytes(mapping);
    if (store->segment_count + segments_for(file.size) <= MOST_SEGMENTS / 2)
        store->file = add_area(store, file.data, file.size, share_mapping(mapping));
}

/* It is only for a store without mappings. */
void rewind_key_store(struct key_store *store) {
    store->block = (struct area){0};
    store->used = store->copied = store->next_area = 0;
}

void clear_key_store(struct key_store *store) {
    for (size_t i = 0; i < store->area_count; i++) {
        if (store->areas[i].mapping)
            release_mapping(&store->areas[i].mapping);
        else
            let_go(store->areas[i].bytes);
    }
    release(store->areas);
    memset(store, 0, offsetof(struct key_store, segments));
}
