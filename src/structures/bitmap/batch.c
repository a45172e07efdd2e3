/* Reading and setting many bits. A batch goes in groups: it first finds and prefetches the words of
 * a whole group, and then uses them. */
#include "structures/bitmap/bitmap.h"

enum { GROUP = 256 };

static size_t word_in_page(uint64_t index) {
    return index / 64 % BS_PAGE_WORDS;
}

/* The part of a list that a search reads first. */
static void prefetch_list(const struct bs_container *container) {
    __builtin_prefetch(container->list);
    __builtin_prefetch((const char *)container->list + container->top_rank);
}

void bitsift_bitmap_get_batch(const bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                              uint8_t *is_set) {
    const struct bs_shortcuts shortcuts = bitmap->shortcuts; /* a copy cannot alias the answers */
    for (size_t first = 0; first < count; first += GROUP) {
        size_t size = bs_min(GROUP, count - first);
        const uint64_t *group = indexes + first, *words[GROUP];
        for (size_t i = 0; i < size; i++) {
            const struct bs_container *container =
                bs_shortcut_to(&shortcuts, group[i] / BS_PAGE_BITS);
            words[i] = NULL;
            if (container && container->form == BS_BITS) {
                words[i] = container->words + word_in_page(group[i]);
                __builtin_prefetch(words[i]);
            } else if (container) {
                prefetch_list(container);
            }
        }
        for (size_t i = 0; i < size; i++)
            is_set[first + i] =
                words[i] ? *words[i] >> group[i] % 64 & 1 : bitsift_bitmap_get(bitmap, group[i]);
    }
}

/* Stops at the first index whose page is not bits with a shortcut. Returns how many it set. */
static size_t set_in_bits(bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                          uint8_t *was_clear) {
    const struct bs_shortcuts shortcuts = bitmap->shortcuts;
    struct bs_container *containers[GROUP];
    uint64_t *words[GROUP];
    size_t size = 0, added = 0;
    for (; size < count; size++) {
        containers[size] = bs_shortcut_to(&shortcuts, indexes[size] / BS_PAGE_BITS);
        if (!containers[size] || containers[size]->form != BS_BITS)
            break;
        words[size] = containers[size]->words + word_in_page(indexes[size]);
        __builtin_prefetch(words[size], 1);
    }
    for (size_t i = 0; i < size; i++) {
        uint64_t before = *words[i], after = before | UINT64_C(1) << indexes[i] % 64;
        bool is_new = before != after;
        *words[i] = after;
        containers[i]->top_rank = (uint16_t)(containers[i]->top_rank + is_new);
        was_clear[i] = is_new;
        added += is_new;
    }
    bitmap->count += added;
    bitmap->changes.has_any |= added > 0;
    for (size_t i = 0; bitmap->changes.flags && i < size; i++)
        bitmap->changes.flags[indexes[i] / BS_PAGE_BITS & bitmap->changes.mask] |= was_clear[i];
    return size;
}

/* Sorted input stays long in each page. This takes the indexes from `*done` on that are in the same
 * page as the one before, if that has a container. */
static bitsift_status set_in_same_page(bitsift_bitmap *bitmap, const uint64_t *indexes,
                                       size_t count, uint8_t *was_clear, size_t *done) {
    size_t at = *done;
    uint64_t page = indexes[at - 1] / BS_PAGE_BITS, added = 0;
    if (at == count || indexes[at] / BS_PAGE_BITS != page)
        return BITSIFT_OK;
    struct bs_container *container = bs_find_container(bitmap, page);
    if (!container || container->form == BS_FULL)
        return BITSIFT_OK;
    bitsift_status status = BITSIFT_OK;
    for (; at < count && indexes[at] / BS_PAGE_BITS == page; at++) {
        status = bs_add_to_container(bitmap, container, indexes[at] % BS_PAGE_BITS);
        if (status < 0)
            break;
        was_clear[at] = status == BITSIFT_YES;
        added += status == BITSIFT_YES;
    }
    bitmap->count += added;
    if (added)
        bs_note_change(bitmap, page);
    *done = at;
    return status;
}

static bitsift_status set_one_by_one(bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                                     uint8_t *was_clear, size_t *done) {
    for (size_t i = *done; i < count; i++) {
        struct bs_container *container =
            bs_shortcut_to(&bitmap->shortcuts, indexes[i] / BS_PAGE_BITS);
        if (container && container->form == BS_BITS)
            __builtin_prefetch(container->words + word_in_page(indexes[i]), 1);
        else if (container)
            prefetch_list(container);
    }
    while (*done < count) {
        bitsift_status status = bitsift_bitmap_set(bitmap, indexes[*done]);
        BS_TRY(status);
        was_clear[(*done)++] = status == BITSIFT_YES;
        BS_TRY(set_in_same_page(bitmap, indexes, count, was_clear, done));
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_bitmap_set_batch(bitsift_bitmap *bitmap, const uint64_t *indexes,
                                        size_t count, uint8_t *was_clear, size_t *done) {
    bitsift_status status = bs_check_whole(bitmap);
    size_t at = 0;
    while (at < count && status == BITSIFT_OK) {
        uint8_t unwanted[GROUP], *answers = was_clear ? was_clear + at : unwanted;
        size_t size = bs_min(GROUP, count - at);
        size_t set = set_in_bits(bitmap, indexes + at, size, answers);
        status = set_one_by_one(bitmap, indexes + at, size, answers, &set);
        at += set;
    }
    if (done)
        *done = at;
    return status;
}
