/* The public side of a set's notes. */
#include "set/set.h"

bitsift_status bitsift_put_note(bitsift_set *set, const char *name, const void *value,
                                size_t size) {
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = bs_notes_put(&set->notes, name, (bitsift_key){value, size});
    return bs_end(&access, status);
}

bitsift_status bitsift_get_note(const bitsift_set *set, const char *name, void *value,
                                size_t capacity, size_t *size) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    bitsift_key found = status == BITSIFT_OK ? bs_notes_get(&set->notes, name) : (bitsift_key){0};
    *size = found.size;
    if (found.size && capacity)
        memcpy(value, found.data, bs_min(found.size, capacity));
    return bs_end(&access, status);
}
