#include "input/mapping.h"

#include "common/memory.h"
#include "input/changes.h"

#include <stdatomic.h>
#include <sys/mman.h>

struct mapping {
    atomic_uint users;
    char *bytes;
    size_t size;
    struct tail tail; /* as it was when the file was mapped */
};

struct mapping *map_file(int fd, size_t size) {
    char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    hold_pages(bytes, size);
    struct mapping *mapping = resize(NULL, sizeof *mapping);
    *mapping =
        (struct mapping){.users = 1, .bytes = bytes, .size = size, .tail = tail_of(bytes, size)};
    return mapping;
}

bitsift_key mapped_bytes(const struct mapping *mapping) {
    return (bitsift_key){mapping->bytes, mapping->size};
}

bool is_intact(const struct mapping *mapping) {
    return ends_with_tail(mapping->bytes, mapping->size, &mapping->tail);
}

struct mapping *share_mapping(struct mapping *mapping) {
    mapping->users++;
    return mapping;
}

void release_mapping(struct mapping **mapping) {
    struct mapping *released = *mapping;
    *mapping = NULL;
    if (!released)
        return;
    bool was_last_user = atomic_fetch_sub(&released->users, 1) == 1;
    if (was_last_user) {
        let_go(released->bytes);
        release(released);
    }
}
