/* The bitmap: an exact set of integers, whose size follows its contents.
 *
 * Values are grouped in pages of 65,536. A page with more than a few values has a container, which
 * holds them in one of the forms of page.h. One container can also stand for any number of full
 * pages. But a container costs some 50 bytes, and scattered IDs have a page each. So the values of
 * a nearly empty page are loose: each is kept whole, in 8 bytes.
 *
 * The directory is one rising series of 64-bit entries, each a loose value or the page of a
 * container. It is cut into leaves, so that an insertion moves few entries.
 *
 * A search of the directory would make a dense bitmap several times slower than plain bits. So the
 * largest cluster of containers also has shortcuts, which are an array indexed by page.
 *
 * The bitmap has a public interface of its own, the bitsift_bitmap calls. structure.c lets a set
 * hold one. */
#ifndef BS_BITMAP_H
#define BS_BITMAP_H

#include "base/status.h"
#include "structures/bitmap/page.h"
#include "structures/bitmap/pool.h"

#define BS_BITMAP_END (BITSIFT_BITMAP_MAX + 1)
#define BS_END_PAGE (BS_BITMAP_END / BS_PAGE_BITS)

enum {
    BS_MAX_LOOSE = 6, /* of one page */
    /* Insertions into a longer list are slow, so a page that is changed at random is bits from here
     * on. That is at most 64 bytes a value, until the bitmap is compacted or reloaded. */
    BS_QUICK_ITEMS = 128,
    BS_MARK_WORDS = 4,
    BS_LEAF_ENTRIES = 256, /* at which a leaf is split, unless the directory is very large */
    /* So many no longer fit the cache, and an insertion then pays for each line that it moves. */
    BS_MANY_LEAVES = 256,
    BS_LONG_LEAF_ENTRIES = 128,
};

/* ---- Containers ---- */

struct bs_items {
    uint16_t size, capacity;
    uint16_t items[];
};

/* Packed, so that the whole index of a dense bitmap is 28 bytes a page. */
struct __attribute__((packed, aligned(4))) bs_container {
    union {
        struct bs_items *list;
        uint64_t *words;
        uint64_t full_pages;
    };
    uint16_t top_rank; /* its count less one; it is never empty */
    uint8_t form;
    bool is_shared; /* between the old and the new leaves of a builder */
};

/* For full pages, any one of them. */
static inline struct bs_page bs_page_in(const struct bs_container *container) {
    if (container->form == BS_FULL)
        return bs_full_page;
    if (container->form == BS_BITS)
        return bs_page_of_bits(container->words, container->top_rank + 1U);
    return (struct bs_page){.form = container->form,
                            .count = container->top_rank + 1U,
                            .size = container->list->size,
                            .items = container->list->items};
}

/* ---- The directory ----
 *
 * An entry has its page in the top 47 bits. The next 16 have the rest of a loose value, or the
 * container's place in the leaf. The lowest bit says which. */

static inline uint64_t bs_loose_entry(uint64_t value) {
    return value << 1;
}

static inline uint64_t bs_container_entry(uint64_t page, size_t slot) {
    return page << 17 | slot << 1 | 1;
}

static inline uint64_t bs_page_of_entry(uint64_t entry) {
    return entry >> 17;
}

static inline uint16_t bs_rest_of_entry(uint64_t entry) {
    return (uint16_t)(entry >> 1);
}

static inline bool bs_is_container(uint64_t entry) {
    return entry & 1;
}

/* It is never empty, and has all the entries of its pages. */
struct bs_leaf {
    uint64_t first_page;
    uint64_t *entries; /* the containers follow them in the same allocation */
    uint16_t size, capacity;
    uint16_t used_slots, slots; /* for containers; a slot is used again only in a new leaf */
    bool is_shared;
};

struct bs_leaves {
    struct bs_leaf *items;
    size_t count, capacity;
};

static inline struct bs_container *bs_containers_of(const struct bs_leaf *leaf) {
    return (struct bs_container *)(leaf->entries + leaf->capacity);
}

static inline struct bs_container *bs_container_of(const struct bs_leaf *leaf, uint64_t entry) {
    return bs_containers_of(leaf) + bs_rest_of_entry(entry);
}

/* The page after those of the entry. */
static inline uint64_t bs_end_of_entry(const struct bs_leaf *leaf, uint64_t entry) {
    bool is_full = bs_is_container(entry) && bs_container_of(leaf, entry)->form == BS_FULL;
    return bs_page_of_entry(entry) + (is_full ? bs_container_of(leaf, entry)->full_pages : 1);
}

struct bs_shortcuts {
    struct bs_container **containers; /* NULL for a page that has to be searched for */
    uint64_t first_page, count;
    uint64_t misses; /* since they were last chosen */
};

/* What a commit has to write. Until a set has a file, all zeros. */
struct bs_changes {
    /* The numbers of the changed pages. NULL if a commit is to write all, which is always safe. */
    bitsift_bitmap *pages;
    /* Some of those, each plus one at a place of its own. It spares most changes a search. */
    uint64_t *recent, mask;
    uint64_t noted; /* how many of them came singly */
    bool has_any;
    bool needs_rewrite; /* a commit can add and replace pages, but not drop one */
};

struct bitsift_bitmap {
    struct bs_shortcuts shortcuts;
    struct bs_leaves leaves;
    uint64_t count;
    /* Has a bit for each page, modulo its bits, that was ever used. Most pairs of small bitmaps can
     * be told apart by this alone. */
    uint64_t page_marks[BS_MARK_WORDS];
    uint64_t expected;        /* see bitsift_bitmap_expect */
    uint64_t long_insertions; /* into long leaves, since those were last split */
    struct bs_changes changes;
    const struct bs_kernel *kernel;

    bitsift_allocator allocator;
    struct bs_pool pool;
    uint64_t bytes, max_bytes;
    uint64_t limit; /* on `bytes` now; it is `max_bytes`, unless a call has raised it for a while */
    bool has_default_limit;
};

static inline void bs_mark_page(bitsift_bitmap *bitmap, uint64_t page) {
    bitmap->page_marks[page / 64 % BS_MARK_WORDS] |= UINT64_C(1) << page % 64;
}

/* ---- bitmap.c ---- */

/* An empty bitmap with the same allocator and limit. */
bitsift_bitmap bs_bitmap_like(const bitsift_bitmap *model);
/* Moves it to the heap. It is cleared if `status` is a failure, or if that fails. */
bitsift_status bs_bitmap_finish(bitsift_status status, bitsift_bitmap *made,
                                bitsift_bitmap **bitmap);

/* These keep `bytes` up to date, and within the limit. The memory is not zeroed. */
bitsift_status bs_take_memory(bitsift_bitmap *bitmap, size_t size, void **memory);
void bs_give_memory(bitsift_bitmap *bitmap, void *memory, size_t size);

/* ---- containers.c ---- */

/* How a container is to hold its page. A list has `size` halfwords, and room for `capacity`. */
struct bs_fit {
    enum bs_form form;
    uint32_t size, capacity;
};

struct bs_fit bs_best_fit(const bitsift_bitmap *bitmap, const struct bs_page *page);
bitsift_status bs_make_container(bitsift_bitmap *bitmap, const struct bs_page *page,
                                 struct bs_fit fit, struct bs_container *container);
uint64_t bs_container_bytes(const struct bs_container *container);
void bs_release_container(bitsift_bitmap *bitmap, const struct bs_container *container);
/* Gives it a smaller form or list, if it has lost enough values and there is memory for that. */
void bs_shrink_container(bitsift_bitmap *bitmap, struct bs_container *container);
/* Turns a list of values into bits, if there is memory to spare. It takes NULL too. */
void bs_make_quick(bitsift_bitmap *bitmap, struct bs_container *container);

/* Neither takes full pages, or changes the bitmap's count. Each gives BITSIFT_YES for a change. The
 * value to remove must be there, and must not be the only one. */
bitsift_status bs_add_to_container(bitsift_bitmap *bitmap, struct bs_container *container,
                                   uint32_t value);
bitsift_status bs_remove_from_container(bitsift_bitmap *bitmap, struct bs_container *container,
                                        uint32_t value);

/* ---- directory.c ---- */

/* Where a page's entries are, or would go. */
struct bs_spot {
    struct bs_leaf *leaf; /* NULL in an empty bitmap */
    size_t index;
    size_t loose;                   /* how many loose values it has */
    struct bs_container *container; /* or NULL; that of full pages may start at an earlier page */
};

/* The last of the leaves that starts at or before the page, or else the first. */
struct bs_leaf *bs_find_leaf(struct bs_leaf *leaves, size_t count, uint64_t page);
/* The same for the pages of many values. */
void bs_find_leaves(const struct bs_leaves *leaves, const uint64_t *values, size_t count,
                    size_t *numbers);
/* How many of the entries, of which there is at least one, are of earlier pages. */
size_t bs_count_earlier(const uint64_t *entries, size_t size, uint64_t page);
struct bs_spot bs_find_spot(const bitsift_bitmap *bitmap, uint64_t page);
struct bs_spot bs_find_spot_in(struct bs_leaf *leaf, uint64_t page);

/* Copies some entries, and the containers that they name, into a leaf with that much more room. */
bitsift_status bs_make_leaf(bitsift_bitmap *bitmap, const uint64_t *entries, size_t size,
                            const struct bs_container *containers, size_t more_entries,
                            size_t more_slots, struct bs_leaf *leaf);
size_t bs_leaf_bytes(const struct bs_leaf *leaf);
/* Its containers too, unless they are shared. */
void bs_release_leaf(bitsift_bitmap *bitmap, const struct bs_leaf *leaf);
/* What bs_reserve_leaves would add to the bitmap's bytes. */
size_t bs_bytes_to_reserve(const struct bs_leaves *leaves, size_t count);
bitsift_status bs_reserve_leaves(bitsift_bitmap *bitmap, struct bs_leaves *leaves, size_t count);
void bs_release_leaves(bitsift_bitmap *bitmap, const struct bs_leaves *leaves);
void bs_split_long_leaves(bitsift_bitmap *bitmap);

/* A pass over all the leaves must cost each insertion little. */
static inline void bs_keep_leaves_short(bitsift_bitmap *bitmap) {
    if (bitmap->leaves.count >= BS_MANY_LEAVES && bitmap->long_insertions > bitmap->leaves.count)
        bs_split_long_leaves(bitmap);
}

/* These three use up the spot. The value goes after `rank` loose ones of its page. */
bitsift_status bs_insert_loose(bitsift_bitmap *bitmap, struct bs_spot spot, size_t rank,
                               uint64_t value);
/* The container takes the place of the page's loose values. */
bitsift_status bs_insert_container(bitsift_bitmap *bitmap, struct bs_spot spot, uint64_t page,
                                   struct bs_container container);
/* Removes the page's container, or its loose value of that rank. */
void bs_remove_entry(bitsift_bitmap *bitmap, struct bs_spot spot, size_t rank);

/* ---- shortcuts.c ---- */

static inline struct bs_container *bs_shortcut_to(const struct bs_shortcuts *shortcuts,
                                                  uint64_t page) {
    uint64_t offset = page - shortcuts->first_page;
    return offset < shortcuts->count ? shortcuts->containers[offset] : NULL;
}

static inline void bs_set_shortcut(bitsift_bitmap *bitmap, uint64_t page,
                                   struct bs_container *container) {
    uint64_t offset = page - bitmap->shortcuts.first_page;
    if (offset < bitmap->shortcuts.count)
        bitmap->shortcuts.containers[offset] = container;
}

/* For a leaf that has just been put into the directory. */
void bs_point_shortcuts_at(bitsift_bitmap *bitmap, const struct bs_leaf *leaf);
/* Counts containers that had no shortcut, and chooses the cluster again when that is worth it. */
void bs_note_misses(bitsift_bitmap *bitmap, uint64_t misses);
void bs_drop_shortcuts(bitsift_bitmap *bitmap);

/* The page's container, or NULL. */
static inline struct bs_container *bs_find_container(const bitsift_bitmap *bitmap, uint64_t page) {
    struct bs_container *container = bs_shortcut_to(&bitmap->shortcuts, page);
    return container ? container : bs_find_spot(bitmap, page).container;
}

/* ---- changes.c ---- */

void bs_note_changed_pages(bitsift_bitmap *bitmap, uint64_t page, uint64_t end_page);
/* From now on, changes are noted. */
void bs_forget_changes(bitsift_bitmap *bitmap);
/* From now on, all pages count as changed. */
void bs_stop_noting_changes(bitsift_bitmap *bitmap);

static inline void bs_note_change(bitsift_bitmap *bitmap, uint64_t page) {
    struct bs_changes *changes = &bitmap->changes;
    changes->has_any = true;
    if (changes->pages && changes->recent[page & changes->mask] != page + 1)
        bs_note_changed_pages(bitmap, page, page + 1);
}

static inline void bs_note_dropped_page(bitsift_bitmap *bitmap) {
    bitmap->changes.needs_rewrite = true;
}

/* ---- edit.c, combine.c and convert.c ---- */

/* As bitsift_bitmap_set, for an index in range whose spot has been found. */
bitsift_status bs_set_at(bitsift_bitmap *bitmap, struct bs_spot spot, uint64_t index);
/* For a page whose bits have been changed in place, and now hold `count` values. */
void bs_settle_bits(bitsift_bitmap *bitmap, uint64_t page, struct bs_container *container,
                    uint32_t count);
/* Each page that `other` has takes the place of the bitmap's own. */
bitsift_status bs_replace_pages(bitsift_bitmap *bitmap, const bitsift_bitmap *other);
/* Gives plain bits, from the start of a page on. */
void bs_copy_bytes(const bitsift_bitmap *bitmap, uint64_t first_page, uint8_t *bytes, size_t size);

#endif
