/* A walk visits the pages that a bitmap has, in order. */
#ifndef BS_WALK_H
#define BS_WALK_H

#include "structures/bitmap/bitmap.h"

struct bs_walk {
    uint64_t page; /* BS_END_PAGE after the last; among full pages it can be any of them */
    const uint64_t *entry, *end;
    struct bs_leaf *leaf, *end_leaf;
    uint16_t loose[BS_MAX_LOOSE];
};

static inline void bs_enter_leaf(struct bs_walk *walk, struct bs_leaf *leaf) {
    walk->leaf = leaf;
    if (leaf == walk->end_leaf) {
        walk->page = BS_END_PAGE;
        return;
    }
    walk->page = leaf->first_page;
    walk->entry = leaf->entries;
    walk->end = leaf->entries + leaf->size;
}

/* To an entry of the same leaf, or from its end to the next leaf. */
static inline void bs_move_to_entry(struct bs_walk *walk, const uint64_t *entry) {
    walk->entry = entry;
    if (entry == walk->end)
        bs_enter_leaf(walk, walk->leaf + 1);
    else
        walk->page = bs_page_of_entry(*entry);
}

static inline void bs_start_walk(struct bs_walk *walk, const bitsift_bitmap *bitmap) {
    struct bs_leaves leaves = bitmap->leaves;
    walk->end_leaf = leaves.count ? leaves.items + leaves.count : leaves.items;
    static const uint64_t no_entry;
    walk->entry = walk->end = &no_entry;
    bs_enter_leaf(walk, leaves.items);
}

/* Goes on to the first page from `page` on, which must lie past the present one. */
BS_INLINE void bs_skip_to(struct bs_walk *walk, uint64_t page) {
    enum { SINGLE_STEPS = 8 }; /* most skips are short */
    struct bs_leaf *next = walk->leaf + 1;
    if (__builtin_expect(next != walk->end_leaf && next->first_page <= page, 0)) {
        bs_enter_leaf(walk, bs_find_leaf(next, (size_t)(walk->end_leaf - next), page));
        if (walk->page == page)
            return;
    }
    const uint64_t *entry = walk->entry + 1, *end = walk->end;
    if (entry == end || bs_page_of_entry(end[-1]) < page) {
        entry = end;
    } else {
        if (end - entry > SINGLE_STEPS && bs_page_of_entry(entry[SINGLE_STEPS]) < page)
            entry += bs_count_earlier(entry, (size_t)(end - entry), page);
        while (bs_page_of_entry(*entry) < page)
            entry++;
    }
    if (__builtin_expect(bs_end_of_entry(walk->leaf, entry[-1]) > page, 0)) {
        walk->entry = entry - 1;
        walk->page = page;
    } else {
        bs_move_to_entry(walk, entry);
    }
}

static inline void bs_start_walk_at(struct bs_walk *walk, const bitsift_bitmap *bitmap,
                                    uint64_t page) {
    bs_start_walk(walk, bitmap);
    if (walk->page != BS_END_PAGE && walk->page < page)
        bs_skip_to(walk, bs_min(page, BS_END_PAGE));
}

static inline bool bs_is_at_full_pages(const struct bs_walk *walk) {
    return bs_is_container(*walk->entry) &&
           bs_container_of(walk->leaf, *walk->entry)->form == BS_FULL;
}

/* The first page of the next leaf. */
static inline uint64_t bs_end_of_leaf(const struct bs_walk *walk) {
    return walk->leaf + 1 == walk->end_leaf ? BS_END_PAGE : walk->leaf[1].first_page;
}

/* The pages from the present one up to this are alike. There are several only if they are full. */
static inline uint64_t bs_end_of_pages(const struct bs_walk *walk) {
    return bs_end_of_entry(walk->leaf, *walk->entry);
}

/* Goes past all of those. */
static inline void bs_walk_on(struct bs_walk *walk) {
    const uint64_t *entry = walk->entry + 1;
    while (entry != walk->end && bs_page_of_entry(*entry) == walk->page)
        entry++;
    bs_move_to_entry(walk, entry);
}

/* It lasts until the walk's next call of this. */
static inline struct bs_page bs_page_at(struct bs_walk *walk) {
    const uint64_t *entry = walk->entry;
    if (bs_is_container(*entry))
        return bs_page_in(bs_container_of(walk->leaf, *entry));
    uint32_t count = 0;
    do
        walk->loose[count++] = bs_rest_of_entry(*entry++);
    while (entry != walk->end && bs_page_of_entry(*entry) == walk->page);
    return (struct bs_page){.form = BS_VALUES, .count = count, .size = count, .items = walk->loose};
}

/* Both ends belong to it. */
struct bs_range {
    uint64_t first, last;
};

/* The values of a run of the walk's page. That of a full page goes on through all the others. */
static inline struct bs_range bs_range_of_run(const struct bs_walk *walk,
                                              const struct bs_runs *runs) {
    return (struct bs_range){walk->page * BS_PAGE_BITS + runs->first,
                             (bs_end_of_pages(walk) - 1) * BS_PAGE_BITS + runs->last};
}

static inline bool bs_has_ended(const struct bs_walk *walk) {
    return walk->page == BS_END_PAGE;
}

/* Each list is an allocation of its own, which the processor cannot foresee. */
static inline void bs_prefetch_later_list(const struct bs_walk *walk) {
    enum { LEAD = 3, BYTES = 3 * BS_CACHE_LINE_BYTES };
    if (walk->end - walk->entry <= LEAD || !bs_is_container(walk->entry[LEAD]))
        return;
    const struct bs_container *container = bs_container_of(walk->leaf, walk->entry[LEAD]);
    for (size_t at = 0; container->form <= BS_RUNS && at < BYTES; at += BS_CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)container->list + at);
}

/* Goes on to the next page that both have, and says whether there is one. */
BS_INLINE bool bs_meet(struct bs_walk *a, struct bs_walk *b) {
    for (;;) {
        if (bs_has_ended(b))
            return false;
        if (a->page < b->page)
            bs_skip_to(a, b->page);
        if (bs_has_ended(a))
            return false;
        if (a->page == b->page)
            return true;
        bs_skip_to(b, a->page);
    }
}

#endif
