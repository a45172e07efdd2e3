/* An array that grows, of any type. It starts as all zeros. */
#ifndef BS_ARRAY_H
#define BS_ARRAY_H

#include "base/memory.h"

#include <string.h>

#define BS_ARRAY(type)                                                                             \
    struct {                                                                                       \
        __typeof__(type) *each;                                                                    \
        size_t count, capacity;                                                                    \
    }

/* Makes room for so many more items, and gives a status. */
#define BS_MAKE_ROOM(allocator, array, more)                                                       \
    bs_make_room(allocator, &(array).each, sizeof *(array).each, (array).count, &(array).capacity, \
                 more)

static inline bitsift_status bs_make_room(const bitsift_allocator *allocator, void *place_of_items,
                                          size_t item_size, size_t count, size_t *capacity,
                                          size_t more) {
    if (*capacity && more <= *capacity - count)
        return BITSIFT_OK;
    size_t wanted = bs_max(count + more, *capacity + *capacity / 2 + 16);
    void *items, *larger = bs_allocate_unzeroed(allocator, wanted * item_size);
    if (!larger)
        return BITSIFT_ERROR_MEMORY;
    memcpy(&items, place_of_items, sizeof items);
    if (count)
        memcpy(larger, items, count * item_size);
    bs_release(allocator, items);
    memcpy(place_of_items, &larger, sizeof larger);
    *capacity = wanted;
    return BITSIFT_OK;
}

#endif
