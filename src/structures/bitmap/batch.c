/* Reading and setting many bits. A batch goes in groups: it first finds and prefetches the words of
 * a whole group, and then uses them. That is a fifth faster than prefetching as it goes. */
#include "structures/bitmap/bitmap.h"

enum { GROUP = 256 };

/* Returns the index's word if the container has bits, and otherwise NULL. */
BS_INLINE uint64_t *prefetch(const struct bs_container *container, uint64_t index) {
    if (!container)
        return NULL;
    if (__builtin_expect(container->form == BS_BITS, 1)) {
        uint64_t *word = container->words + index / 64 % BS_PAGE_WORDS;
        __builtin_prefetch(word, 0, 2); /* the second-level cache can wait for more lines at once */
        return word;
    }
    size_t bytes = bs_min(container->top_rank + 4U, BS_QUICK_ITEMS) * sizeof(uint16_t);
    for (size_t quarter = 0; quarter <= 4; quarter++)
        __builtin_prefetch((const char *)container->list + bytes * quarter / 4);
    return NULL;
}

void bitsift_bitmap_get_batch(const bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                              uint8_t *is_set) {
    const struct bs_shortcuts shortcuts = bitmap->shortcuts; /* a copy cannot alias the answers */
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = bs_min(GROUP, count - first);
        const uint64_t *group = indexes + first, *words[GROUP];
        for (size_t i = 0; i < size; i++)
            words[i] = prefetch(bs_shortcut_to(&shortcuts, group[i] / BS_PAGE_BITS), group[i]);
        for (size_t i = 0; i < size; i++)
            is_set[first + i] =
                words[i] ? *words[i] >> group[i] % 64 & 1 : bitsift_bitmap_get(bitmap, group[i]);
    }
}

struct group {
    const uint64_t *indexes;
    uint8_t *was_clear;
    size_t count, done;
};

/* Stops at the first index whose page is not bits with a shortcut. Each index is counted as new
 * while its word is on the way, which costs no time, and the repeats are taken off at the end. */
static size_t set_in_bits(bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                          uint8_t *was_clear) {
    const struct bs_shortcuts shortcuts = bitmap->shortcuts;
    struct bs_container *containers[GROUP];
    uint64_t *words[GROUP];
    size_t size = 0, repeats = 0;
    for (; size < count; size++) {
        containers[size] = bs_shortcut_to(&shortcuts, indexes[size] / BS_PAGE_BITS);
        words[size] = prefetch(containers[size], indexes[size]);
        if (!words[size])
            break;
        containers[size]->top_rank++;
    }
    for (size_t i = 0; i < size; i++) {
        uint64_t before = *words[i], after = before | UINT64_C(1) << indexes[i] % 64;
        *words[i] = after;
        was_clear[i] = before != after;
        containers[repeats] = containers[i];
        repeats += before == after;
    }
    for (size_t i = 0; i < repeats; i++)
        containers[i]->top_rank--;
    size_t added = size - repeats;
    bitmap->count += added;
    bitmap->changes.has_any |= added > 0;
    for (size_t i = 0; bitmap->changes.pages && i < size; i++)
        if (was_clear[i])
            bs_note_change(bitmap, indexes[i] / BS_PAGE_BITS);
    return size;
}

/* Takes the indexes that follow one by one on the container's last run, and says how many. */
static size_t extend_last_run(struct bs_container *container, uint64_t page, struct group *group) {
    uint16_t *last = &container->list->items[container->list->size - 1];
    const uint64_t *indexes = group->indexes + group->done, next = page * BS_PAGE_BITS + *last + 1;
    size_t most = bs_min(group->count - group->done, UINT16_MAX - *last), taken = 0;
    for (; taken < most && indexes[taken] == next + taken; taken++)
        group->was_clear[group->done + taken] = 1;
    *last = (uint16_t)(*last + taken);
    container->top_rank = (uint16_t)(container->top_rank + taken);
    group->done += taken;
    return taken;
}

static bool stays_in(const struct group *group, uint64_t page) {
    return group->done < group->count && group->indexes[group->done] / BS_PAGE_BITS == page;
}

/* Sorted input stays long in each page, whose container then need be found only once. */
static bitsift_status set_in_page(bitsift_bitmap *bitmap, uint64_t page, struct group *group) {
    struct bs_container *container = bs_find_container(bitmap, page);
    if (!container || container->form == BS_FULL)
        return BITSIFT_OK;
    bitsift_status status = BITSIFT_OK;
    uint64_t added = 0;
    while (stays_in(group, page)) {
        status = bs_add_to_container(bitmap, container, group->indexes[group->done] % BS_PAGE_BITS);
        if (status < 0)
            break;
        group->was_clear[group->done++] = status == BITSIFT_YES;
        added += status == BITSIFT_YES;
        if (container->form == BS_RUNS)
            added += extend_last_run(container, page, group);
    }
    bitmap->count += added;
    if (added)
        bs_note_change(bitmap, page);
    return status;
}

/* Whether so many indexes are still to come that bits for every page of the bitmap's range would
 * take at most 16 bytes for each. Lists would then only be a slow step on the way. */
static bool is_about_to_fill(const bitsift_bitmap *bitmap, uint64_t later) {
    uint64_t affordable_pages = later / (BS_PAGE_BYTES / 16);
    if (affordable_pages == 0 || bitmap->leaves.count == 0)
        return false;
    uint64_t last_page = bitsift_bitmap_length(bitmap) / BS_PAGE_BITS;
    return affordable_pages > last_page - bitmap->leaves.items->first_page;
}

void bitsift_bitmap_expect(bitsift_bitmap *bitmap, uint64_t count) {
    bitmap->expected = count;
}

static bitsift_status set_one_by_one(bitsift_bitmap *bitmap, struct group *group) {
    for (size_t i = group->done; i < group->count; i++)
        prefetch(bs_shortcut_to(&bitmap->shortcuts, group->indexes[i] / BS_PAGE_BITS),
                 group->indexes[i]);
    bool hurries = group->done < group->count && is_about_to_fill(bitmap, bitmap->expected);
    while (group->done < group->count) {
        uint64_t index = group->indexes[group->done], page = index / BS_PAGE_BITS;
        bitsift_status status = bitsift_bitmap_set(bitmap, index);
        BS_TRY(status);
        group->was_clear[group->done++] = status == BITSIFT_YES;
        if (stays_in(group, page))
            BS_TRY(set_in_page(bitmap, page, group));
        else if (hurries)
            bs_make_quick(bitmap, bs_shortcut_to(&bitmap->shortcuts, page));
    }
    return BITSIFT_OK;
}

/* Whether the indexes are far apart, in a directory too large for the cache. */
static bool are_scattered(const bitsift_bitmap *bitmap, const struct group *group) {
    const uint64_t *next = group->indexes + group->done;
    return bitmap->leaves.count >= BS_MANY_LEAVES && group->count - group->done > 1 &&
           next[0] / BS_PAGE_BITS != next[1] / BS_PAGE_BITS &&
           !bs_shortcut_to(&bitmap->shortcuts, next[0] / BS_PAGE_BITS);
}

static void prefetch_entries(const struct bs_leaf *leaf) {
    size_t size = bs_min(leaf->size, 2 * BS_LONG_LEAF_ENTRIES);
    for (size_t i = 0; i < size + BS_LANES; i += BS_LANES)
        __builtin_prefetch(leaf->entries + i);
}

/* It stops if a leaf is split, which gives the later ones other numbers. */
static bitsift_status set_scattered(bitsift_bitmap *bitmap, struct group *group) {
    enum { LEAD = 4 };
    size_t numbers[GROUP], first = group->done;
    bs_keep_leaves_short(bitmap);
    const struct bs_leaves leaves = bitmap->leaves;
    bs_find_leaves(&leaves, group->indexes + first, group->count - first, numbers + first);
    for (size_t at = first; at < group->count && bitmap->leaves.count == leaves.count; at++) {
        uint64_t index = group->indexes[at];
        if (at + LEAD < group->count)
            prefetch_entries(&leaves.items[numbers[at + LEAD]]);
        if (index > BITSIFT_BITMAP_MAX)
            return BITSIFT_ERROR_RANGE;
        struct bs_spot spot = bs_find_spot_in(&leaves.items[numbers[at]], index / BS_PAGE_BITS);
        bitsift_status status = bs_set_at(bitmap, spot, index);
        BS_TRY(status);
        group->was_clear[group->done++] = status == BITSIFT_YES;
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_bitmap_set_batch(bitsift_bitmap *bitmap, const uint64_t *indexes,
                                        size_t count, uint8_t *was_clear, size_t *done) {
    bitsift_status status = BITSIFT_OK;
    size_t at = 0;
    bitmap->expected = bs_max(bitmap->expected, count);
    while (at < count && status == BITSIFT_OK) {
        uint8_t unwanted[GROUP];
        struct group group = {.indexes = indexes + at,
                              .was_clear = was_clear ? was_clear + at : unwanted,
                              .count = bs_min(GROUP, count - at)};
        group.done = set_in_bits(bitmap, group.indexes, group.count, group.was_clear);
        if (are_scattered(bitmap, &group))
            status = set_scattered(bitmap, &group);
        if (status == BITSIFT_OK)
            status = set_one_by_one(bitmap, &group);
        at += group.done;
        bitmap->expected -= group.count;
    }
    if (status < 0)
        bitmap->expected = 0;
    if (done)
        *done = at;
    return status;
}
