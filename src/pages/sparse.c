#include "pages/sparse.h"

#include "base/status.h"

#include <string.h>

enum { MAX_SLAB_PAGES = BS_HUGE_PAGE_BYTES / BS_PAGE_BYTES };

struct bs_slab {
    struct bs_slab *next;
    uint64_t *words;
    size_t pages;
};

uint64_t bs_sparse_memory(const struct bs_sparse *sparse) {
    return sparse->page_count * BS_PAGE_BYTES + sparse->leaf_count * sizeof(struct bs_leaf) +
           sparse->leaf_slots * sizeof(void *);
}

bool bs_has_room(const struct bs_sparse *sparse, uint64_t pages) {
    return pages == 0 || bs_sparse_memory(sparse) + pages * BS_PAGE_BYTES <= sparse->max_bytes;
}

/* ---- Finding pages ---- */

static bool has_leaf_for(const struct bs_sparse *sparse, uint64_t page) {
    uint64_t slot = page / BS_LEAF_PAGES;
    return slot < sparse->leaf_slots && sparse->leaves[slot];
}

static uint64_t start_of_leaf(uint64_t page) {
    return page - page % BS_LEAF_PAGES;
}

uint64_t bs_next_page(const struct bs_sparse *sparse, uint64_t page) {
    while (page / BS_LEAF_PAGES < sparse->leaf_slots) {
        if (bs_page_at(sparse, page))
            return page;
        page = has_leaf_for(sparse, page) ? page + 1 : start_of_leaf(page) + BS_LEAF_PAGES;
    }
    return BS_NO_PAGE;
}

uint64_t bs_next_page_of_either(const struct bs_sparse *a, const struct bs_sparse *b,
                                uint64_t page) {
    while (page / BS_LEAF_PAGES < bs_max(a->leaf_slots, b->leaf_slots)) {
        if (bs_page_at(a, page) || bs_page_at(b, page))
            return page;
        bool has_leaf = has_leaf_for(a, page) || has_leaf_for(b, page);
        page = has_leaf ? page + 1 : start_of_leaf(page) + BS_LEAF_PAGES;
    }
    return BS_NO_PAGE;
}

uint64_t bs_previous_page(const struct bs_sparse *sparse, uint64_t page) {
    if (!sparse->leaf_slots)
        return BS_NO_PAGE;
    page = bs_min(page, sparse->leaf_slots * BS_LEAF_PAGES - 1);
    /* Stepping below page 0 wraps around to BS_NO_PAGE. */
    while (page != BS_NO_PAGE && !bs_page_at(sparse, page))
        page = has_leaf_for(sparse, page) ? page - 1 : start_of_leaf(page) - 1;
    return page;
}

/* ---- Adding and dropping pages ---- */

static bool add_slab(struct bs_sparse *sparse) {
    size_t pages = 1;
    while (pages < MAX_SLAB_PAGES && pages < sparse->page_count)
        pages *= 2;
    struct bs_slab *slab = bs_allocate(&sparse->allocator, sizeof *slab);
    uint64_t *words = slab ? bs_allocate_aligned(&sparse->allocator, pages * BS_PAGE_BYTES) : NULL;
    if (!words) {
        bs_release(&sparse->allocator, slab);
        return false;
    }
    *slab = (struct bs_slab){.next = sparse->slabs, .words = words, .pages = pages};
    sparse->slabs = slab;
    sparse->uncut_pages = pages;
    return true;
}

static uint64_t *take_page(struct bs_sparse *sparse) {
    uint64_t *words = sparse->spare;
    if (words) {
        memcpy(&sparse->spare, words, sizeof sparse->spare);
        words[0] = 0;
        return words;
    }
    if (!sparse->uncut_pages && !add_slab(sparse))
        return NULL;
    size_t cut_pages = sparse->slabs->pages - sparse->uncut_pages;
    sparse->uncut_pages--;
    return sparse->slabs->words + cut_pages * BS_PAGE_WORDS;
}

static void return_page(struct bs_sparse *sparse, uint64_t *words) {
    memcpy(words, &sparse->spare, sizeof sparse->spare);
    sparse->spare = words;
}

static bitsift_status add_leaf(struct bs_sparse *sparse, size_t slot) {
    size_t slots = bs_max(sparse->leaf_slots, 1);
    while (slots <= slot)
        slots *= 2;
    uint64_t index_bytes = sizeof(struct bs_leaf) + (slots - sparse->leaf_slots) * sizeof(void *);
    if (bs_sparse_memory(sparse) + index_bytes + BS_PAGE_BYTES > sparse->max_bytes)
        return BITSIFT_ERROR_TOO_LARGE;
    if (slots > sparse->leaf_slots) {
        struct bs_leaf **leaves =
            bs_enlarge(&sparse->allocator, sparse->leaves, sparse->leaf_slots * sizeof(void *),
                       slots * sizeof(void *));
        if (!leaves)
            return BITSIFT_ERROR_MEMORY;
        sparse->leaves = leaves;
        sparse->leaf_slots = slots;
    }
    sparse->leaves[slot] = bs_allocate(&sparse->allocator, sizeof(struct bs_leaf));
    if (!sparse->leaves[slot])
        return BITSIFT_ERROR_MEMORY;
    sparse->leaf_count++;
    return BITSIFT_OK;
}

static bitsift_status add_page(struct bs_sparse *sparse, uint64_t page) {
    size_t slot = page / BS_LEAF_PAGES;
    if (page >= bs_pages_in(sparse->region.bytes))
        return BITSIFT_ERROR_RANGE;
    if (!bs_has_room(sparse, 1))
        return BITSIFT_ERROR_TOO_LARGE;
    uint64_t *words = take_page(sparse);
    if (!words)
        return BITSIFT_ERROR_MEMORY;
    bitsift_status status = has_leaf_for(sparse, page) ? BITSIFT_OK : add_leaf(sparse, slot);
    if (status < 0) {
        return_page(sparse, words);
        return status;
    }
    sparse->leaves[slot]->pages[page % BS_LEAF_PAGES] = words;
    sparse->leaves[slot]->used++;
    sparse->page_count++;
    return BITSIFT_OK;
}

bitsift_status bs_open_page(struct bs_sparse *sparse, uint64_t page, uint64_t **words) {
    if (!bs_page_at(sparse, page))
        BS_TRY(add_page(sparse, page));
    bs_note_page_change(sparse, page);
    *words = bs_page_at(sparse, page);
    return BITSIFT_OK;
}

void bs_drop_page(struct bs_sparse *sparse, uint64_t page) {
    struct bs_leaf **leaf = &sparse->leaves[page / BS_LEAF_PAGES];
    uint64_t **words = &(*leaf)->pages[page % BS_LEAF_PAGES];
    memset(*words, 0, BS_PAGE_BYTES);
    return_page(sparse, *words);
    *words = NULL;
    sparse->page_count--;
    sparse->region.is_reshaped = true;
    if (--(*leaf)->used == 0) {
        bs_release(&sparse->allocator, *leaf);
        *leaf = NULL;
        sparse->leaf_count--;
    }
}

void bs_drop_page_if_empty(struct bs_sparse *sparse, uint64_t page) {
    if (bs_is_zero(bs_page_at(sparse, page), BS_PAGE_BYTES))
        bs_drop_page(sparse, page);
}

void bs_drop_empty_pages(struct bs_sparse *sparse) {
    BS_FOR_EACH_PAGE (page, sparse, 0)
        bs_drop_page_if_empty(sparse, page);
}

bitsift_status bs_store_page(struct bs_sparse *sparse, uint64_t page, const void *bytes,
                             size_t size) {
    uint64_t *words;
    if (bs_is_zero(bytes, size))
        return BITSIFT_OK;
    BS_TRY(bs_open_page(sparse, page, &words));
    memcpy(words, bytes, size);
    return BITSIFT_OK;
}

/* ---- As a region ---- */

static uint64_t next_page(const struct bs_region *region, uint64_t first, bool only_changed) {
    const struct bs_sparse *sparse = (const struct bs_sparse *)region;
    BS_FOR_EACH_PAGE (page, sparse, first)
        if (!only_changed || bs_has_page_changed(sparse, page))
            return page;
    return BS_NO_PAGE;
}

static const uint64_t *words_of(const struct bs_region *region, uint64_t page) {
    return bs_page_at((const struct bs_sparse *)region, page);
}

/* The default limit depends on the machine. It must not shut out a saved set that memory can hold,
 * so it gives way to one. */
static bitsift_status open_stored_page(struct bs_sparse *sparse, uint64_t page, uint64_t **words) {
    bitsift_status status = bs_open_page(sparse, page, words);
    if (status != BITSIFT_ERROR_TOO_LARGE || !sparse->has_default_limit)
        return status;
    sparse->max_bytes = bitsift_usable_memory();
    return bs_open_page(sparse, page, words);
}

static bitsift_status restore(struct bs_region *region, const struct bs_stored_pages *pages) {
    struct bs_sparse *sparse = (struct bs_sparse *)region;
    for (uint64_t i = 0; i < pages->count; i++) {
        uint64_t unwanted[BS_PAGE_WORDS], *words = unwanted;
        if (!pages->only_checks)
            BS_TRY(open_stored_page(sparse, pages->first_page + i, &words));
        BS_TRY(bs_read_checked(pages->storage, pages->offset + i * BS_PAGE_BYTES, words,
                               BS_PAGE_BYTES, pages->checksums[i]));
        if (bs_is_zero(words, BS_PAGE_BYTES))
            return BITSIFT_ERROR_DAMAGED; /* no writer stores an empty page */
        if (pages->max_bytes && bs_sparse_memory(sparse) > pages->max_bytes)
            return BITSIFT_ERROR_TOO_LARGE;
    }
    return BITSIFT_OK;
}

static void forget_changes(struct bs_region *region) {
    struct bs_sparse *sparse = (struct bs_sparse *)region;
    for (size_t slot = 0; slot < sparse->leaf_slots; slot++)
        if (sparse->leaves[slot])
            memset(sparse->leaves[slot]->changed, 0, BS_LEAF_PAGES);
}

/* It has no `load`, as it never leaves pages in storage. */
static const struct bs_region_calls sparse_calls = {
    .next_page = next_page,
    .words = words_of,
    .restore = restore,
    .forget_changes = forget_changes,
};

/* ---- A region's life ---- */

struct bs_sparse bs_sparse_new(const bitsift_allocator *allocator, uint64_t bytes,
                               uint64_t max_bytes) {
    return (struct bs_sparse){
        .region = {.calls = &sparse_calls, .bytes = bytes},
        .allocator = *allocator,
        .max_bytes = max_bytes ? max_bytes : bitsift_usable_memory() / 2,
        .has_default_limit = max_bytes == 0,
    };
}

struct bs_sparse bs_sparse_like(const struct bs_sparse *model) {
    struct bs_sparse empty =
        bs_sparse_new(&model->allocator, model->region.bytes, model->max_bytes);
    empty.has_default_limit = model->has_default_limit;
    return empty;
}

void bs_sparse_clear(struct bs_sparse *sparse) {
    const bitsift_allocator *allocator = &sparse->allocator;
    for (size_t slot = 0; slot < sparse->leaf_slots; slot++)
        bs_release(allocator, sparse->leaves[slot]);
    bs_release(allocator, sparse->leaves);
    while (sparse->slabs) {
        struct bs_slab *slab = sparse->slabs;
        sparse->slabs = slab->next;
        bs_release_aligned(allocator, slab->words, slab->pages * BS_PAGE_BYTES);
        bs_release(allocator, slab);
    }
    *sparse = bs_sparse_like(sparse);
    sparse->region.is_reshaped = true;
}
