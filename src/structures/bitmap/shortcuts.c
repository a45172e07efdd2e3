/* Keeps the shortcuts on the largest cluster of containers. They are only for speed, so a bitmap
 * goes without them if memory is short. Full pages have none. */
#include "structures/bitmap/bitmap.h"

#include <string.h>

enum {
    LEAST_CONTAINERS = 64, /* fewer are searched quickly enough */
    PAGES_PER_CONTAINER = 4,
    MISSES_PER_LEAF = 16, /* a choice reads every leaf, and must cost each miss little */
};

struct cluster {
    uint64_t first_page, pages, containers;
};

static bool may_have_shortcut(const struct bs_leaf *leaf, uint64_t entry) {
    return bs_is_container(entry) && bs_container_of(leaf, entry)->form != BS_FULL;
}

void bs_point_shortcuts_at(bitsift_bitmap *bitmap, const struct bs_leaf *leaf) {
    if (!bitmap->shortcuts.count || !leaf->used_slots)
        return;
    for (size_t i = 0; i < leaf->size; i++) {
        uint64_t entry = leaf->entries[i];
        if (may_have_shortcut(leaf, entry))
            bs_set_shortcut(bitmap, bs_page_of_entry(entry), bs_container_of(leaf, entry));
    }
}

static struct cluster find_largest_cluster(const struct bs_leaves *leaves) {
    struct cluster largest = {0}, present = {0};
    for (size_t number = 0; number < leaves->count; number++) {
        const struct bs_leaf *leaf = &leaves->items[number];
        for (size_t i = 0; leaf->used_slots && i < leaf->size; i++) {
            if (!may_have_shortcut(leaf, leaf->entries[i]))
                continue;
            uint64_t page = bs_page_of_entry(leaf->entries[i]);
            uint64_t reach = PAGES_PER_CONTAINER * present.containers + LEAST_CONTAINERS;
            if (!present.containers || page - present.first_page >= reach)
                present = (struct cluster){.first_page = page};
            present.pages = page - present.first_page + 1;
            present.containers++;
            if (present.containers > largest.containers)
                largest = present;
        }
    }
    return largest;
}

void bs_drop_shortcuts(bitsift_bitmap *bitmap) {
    struct bs_shortcuts *shortcuts = &bitmap->shortcuts;
    if (shortcuts->count)
        bs_give_memory(bitmap, shortcuts->containers, shortcuts->count * sizeof(void *));
    *shortcuts = (struct bs_shortcuts){0};
}

void bs_note_misses(bitsift_bitmap *bitmap, uint64_t misses) {
    struct bs_shortcuts *shortcuts = &bitmap->shortcuts;
    shortcuts->misses += misses;
    if (shortcuts->misses < bs_max(LEAST_CONTAINERS, MISSES_PER_LEAF * bitmap->leaves.count))
        return;
    shortcuts->misses = 0;
    struct cluster cluster = find_largest_cluster(&bitmap->leaves);
    if (cluster.first_page == shortcuts->first_page && cluster.pages == shortcuts->count)
        return;
    bs_drop_shortcuts(bitmap);
    size_t size = cluster.pages * sizeof(void *);
    void *memory;
    if (cluster.containers < LEAST_CONTAINERS || bs_take_memory(bitmap, size, &memory) < 0)
        return;
    *shortcuts = (struct bs_shortcuts){.containers = memset(memory, 0, size),
                                       .first_page = cluster.first_page,
                                       .count = cluster.pages};
    for (size_t i = 0; i < bitmap->leaves.count; i++)
        bs_point_shortcuts_at(bitmap, &bitmap->leaves.items[i]);
}
