/* Keeps the bytes of keys, and names each by a place of five bytes and a size of one.
 *
 * A key that lies in a file that is mapped for the whole run is not copied. So a place is not a
 * pointer, but a segment and an offset from that segment's start. */
#ifndef BACKENDS_EXACT_KEY_STORE_H
#define BACKENDS_EXACT_KEY_STORE_H

#include "bitsift.h"
#include "input/mapping.h"

#include <string.h>

enum {
    SEGMENT_BITS = 26,
    MOST_SEGMENTS = 1 << 14,
    /* From this size on, a place has a bitsift_key, which says where the bytes are. */
    LONG_KEY_BYTES = UINT8_MAX,
    LONG_KEY_OVERHEAD = sizeof(bitsift_key),
};

/* A block of copied keys, or a mapped file. */
struct area {
    const char *bytes;
    size_t size;
    uint64_t place;
    struct mapping *mapping; /* NULL for a block */
};

/* Starts as all zeros. */
struct key_store {
    struct area block, file; /* the present ones */
    size_t used;             /* of that block */
    uint64_t bytes;          /* of all the blocks */
    uint64_t copied;         /* into them */
    struct area *areas;
    size_t area_count, next_area;
    size_t segment_count;
    const char *segments[MOST_SEGMENTS];
};

/* Makes room to copy `size` bytes. False if that would take more than `allowance` of new memory. */
bool reserve_key_bytes(struct key_store *store, uint64_t size, uint64_t allowance);
/* From now on, keys that lie in the mapping stay there. */
void keep_mapping(struct key_store *store, struct mapping *mapping);
/* Forgets the keys, and keeps the blocks for the next ones. */
void rewind_key_store(struct key_store *store);
void clear_key_store(struct key_store *store);

/* What a key takes if it is copied. */
static inline size_t stored_size(bitsift_key key) {
    return key.size < LONG_KEY_BYTES ? key.size : key.size + LONG_KEY_OVERHEAD;
}

static inline uint8_t size_code(bitsift_key key) {
    return key.size < LONG_KEY_BYTES ? (uint8_t)key.size : LONG_KEY_BYTES;
}

static inline const char *bytes_at(const struct key_store *store, uint64_t place) {
    return store->segments[place >> SEGMENT_BITS] + place % (UINT64_C(1) << SEGMENT_BITS);
}

static inline bitsift_key key_at(const struct key_store *store, uint64_t place, uint8_t code) {
    bitsift_key key = {bytes_at(store, place), code};
    if (code == LONG_KEY_BYTES)
        memcpy(&key, key.data, sizeof key);
    return key;
}

static inline uint64_t copy_into_block(struct key_store *store, const void *bytes, size_t size) {
    uint64_t place = store->block.place + store->used;
    memcpy((char *)store->block.bytes + store->used, bytes, size);
    store->used += size;
    store->copied += size;
    return place;
}

/* Returns the key's place. There must be room to copy it. */
static inline uint64_t store_key(struct key_store *store, bitsift_key key) {
    uintptr_t offset = (uintptr_t)key.data - (uintptr_t)store->file.bytes;
    uint64_t place = offset < store->file.size ? store->file.place + offset
                                               : copy_into_block(store, key.data, key.size);
    if (key.size < LONG_KEY_BYTES)
        return place;
    key.data = bytes_at(store, place);
    return copy_into_block(store, &key, sizeof key);
}

#endif
