#include "bitmap/pages.h"

#include "base/options.h"
#include "base/status.h"

#include <string.h>

enum { MAX_SLAB_PAGES = BS_HUGE_PAGE_BYTES / BS_PAGE_BYTES };

bitsift_status bitsift_bitmap_create(const bitsift_options *given, bitsift_bitmap **bitmap) {
    bitsift_options options;
    *bitmap = NULL;
    BS_TRY(bs_read_options(given, &options));
    bitsift_bitmap model = {
        .allocator = *options.allocator,
        .max_bytes = options.max_bytes ? options.max_bytes : bitsift_usable_memory() / 2,
    };
    return bs_bitmap_like(&model, bitmap);
}

bitsift_status bs_bitmap_like(const bitsift_bitmap *model, bitsift_bitmap **bitmap) {
    *bitmap = bs_allocate(&model->allocator, sizeof **bitmap);
    if (!*bitmap)
        return BITSIFT_ERROR_MEMORY;
    **bitmap = (bitsift_bitmap){
        .allocator = model->allocator, .kernel = bs_kernel(), .max_bytes = model->max_bytes};
    return BITSIFT_OK;
}

void bitsift_bitmap_clear_all(bitsift_bitmap *bitmap) {
    const bitsift_allocator *allocator = &bitmap->allocator;
    for (size_t slot = 0; slot < bitmap->leaf_slots; slot++)
        bs_release(allocator, bitmap->leaves[slot]);
    bs_release(allocator, bitmap->leaves);
    while (bitmap->slabs) {
        struct bs_slab *slab = bitmap->slabs;
        bitmap->slabs = slab->next;
        bs_release_lines(allocator, slab->words, slab->pages * BS_PAGE_BYTES);
        bs_release(allocator, slab);
    }
    *bitmap = (bitsift_bitmap){.allocator = *allocator,
                               .kernel = bitmap->kernel,
                               .max_bytes = bitmap->max_bytes,
                               .lost_pages = true};
}

void bitsift_bitmap_free(bitsift_bitmap *bitmap) {
    if (!bitmap)
        return;
    bitsift_allocator allocator = bitmap->allocator;
    bitsift_bitmap_clear_all(bitmap);
    bs_release(&allocator, bitmap);
}

uint64_t bitsift_bitmap_bytes(const bitsift_bitmap *bitmap) {
    return bitmap->page_count * BS_PAGE_BYTES + bitmap->leaf_count * sizeof(struct bs_leaf) +
           bitmap->leaf_slots * sizeof(void *);
}

bool bs_has_room(const bitsift_bitmap *bitmap, uint64_t pages) {
    return pages == 0 || bitsift_bitmap_bytes(bitmap) + pages * BS_PAGE_BYTES <= bitmap->max_bytes;
}

uint64_t bs_next_page(const bitsift_bitmap *bitmap, uint64_t page) {
    while (page / BS_LEAF_PAGES < bitmap->leaf_slots) {
        const struct bs_leaf *leaf = bitmap->leaves[page / BS_LEAF_PAGES];
        if (leaf && leaf->pages[page % BS_LEAF_PAGES])
            return page;
        page += leaf ? 1 : BS_LEAF_PAGES - page % BS_LEAF_PAGES;
    }
    return BITSIFT_NO_INDEX;
}

uint64_t bs_previous_page(const bitsift_bitmap *bitmap, uint64_t page) {
    /* Stepping below page 0 wraps to BITSIFT_NO_INDEX. */
    page = bitmap->leaf_slots ? bs_min(page, bitmap->leaf_slots * BS_LEAF_PAGES - 1)
                              : BITSIFT_NO_INDEX;
    while (page != BITSIFT_NO_INDEX && !bs_page_at(bitmap, page))
        page -= bitmap->leaves[page / BS_LEAF_PAGES] ? 1 : page % BS_LEAF_PAGES + 1;
    return page;
}

static bool add_slab(bitsift_bitmap *bitmap) {
    size_t pages = 1;
    while (pages < MAX_SLAB_PAGES && pages < bitmap->page_count)
        pages *= 2;
    struct bs_slab *slab = bs_allocate(&bitmap->allocator, sizeof *slab);
    uint64_t *words = slab ? bs_allocate_lines(&bitmap->allocator, pages * BS_PAGE_BYTES) : NULL;
    if (!words) {
        bs_release(&bitmap->allocator, slab);
        return false;
    }
    *slab = (struct bs_slab){bitmap->slabs, words, pages};
    bitmap->slabs = slab;
    bitmap->uncut_pages = pages;
    return true;
}

static uint64_t *take_page(bitsift_bitmap *bitmap) {
    uint64_t *words = bitmap->spare;
    if (words) {
        memcpy(&bitmap->spare, words, sizeof bitmap->spare);
        words[0] = 0;
        return words;
    }
    if (!bitmap->uncut_pages && !add_slab(bitmap))
        return NULL;
    return bitmap->slabs->words + (bitmap->slabs->pages - bitmap->uncut_pages--) * BS_PAGE_WORDS;
}

static void return_page(bitsift_bitmap *bitmap, uint64_t *words) {
    memcpy(words, &bitmap->spare, sizeof bitmap->spare);
    bitmap->spare = words;
}

static bitsift_status add_leaf(bitsift_bitmap *bitmap, size_t slot) {
    size_t slots = bs_max(bitmap->leaf_slots, 1);
    while (slots <= slot)
        slots *= 2;
    uint64_t index_bytes = sizeof(struct bs_leaf) + (slots - bitmap->leaf_slots) * sizeof(void *);
    if (bitsift_bitmap_bytes(bitmap) + index_bytes + BS_PAGE_BYTES > bitmap->max_bytes)
        return BITSIFT_ERROR_TOO_LARGE;
    if (slots > bitmap->leaf_slots) {
        struct bs_leaf **leaves =
            bs_enlarge(&bitmap->allocator, bitmap->leaves, bitmap->leaf_slots * sizeof(void *),
                       slots * sizeof(void *));
        if (!leaves)
            return BITSIFT_ERROR_MEMORY;
        bitmap->leaves = leaves;
        bitmap->leaf_slots = slots;
    }
    bitmap->leaves[slot] = bs_allocate(&bitmap->allocator, sizeof(struct bs_leaf));
    if (!bitmap->leaves[slot])
        return BITSIFT_ERROR_MEMORY;
    bitmap->leaf_count++;
    return BITSIFT_OK;
}

static bitsift_status add_page(bitsift_bitmap *bitmap, uint64_t page) {
    size_t slot = page / BS_LEAF_PAGES;
    if (page >= BS_BITMAP_END / BS_PAGE_BITS)
        return BITSIFT_ERROR_RANGE;
    if (!bs_has_room(bitmap, 1))
        return BITSIFT_ERROR_TOO_LARGE;
    uint64_t *words = take_page(bitmap);
    if (!words)
        return BITSIFT_ERROR_MEMORY;
    bool has_leaf = slot < bitmap->leaf_slots && bitmap->leaves[slot];
    bitsift_status status = has_leaf ? BITSIFT_OK : add_leaf(bitmap, slot);
    if (status < 0) {
        return_page(bitmap, words);
        return status;
    }
    bitmap->leaves[slot]->pages[page % BS_LEAF_PAGES] = words;
    bitmap->leaves[slot]->used++;
    bitmap->page_count++;
    return BITSIFT_OK;
}

bitsift_status bs_open_page(bitsift_bitmap *bitmap, uint64_t page, uint64_t **words) {
    if (!bs_page_at(bitmap, page))
        BS_TRY(add_page(bitmap, page));
    *bs_page_changed(bitmap, page) = 1;
    *words = bs_page_at(bitmap, page);
    return BITSIFT_OK;
}

void bs_drop_page(bitsift_bitmap *bitmap, uint64_t page) {
    struct bs_leaf **leaf = &bitmap->leaves[page / BS_LEAF_PAGES];
    uint64_t **words = &(*leaf)->pages[page % BS_LEAF_PAGES];
    memset(*words, 0, BS_PAGE_BYTES);
    return_page(bitmap, *words);
    *words = NULL;
    bitmap->page_count--;
    bitmap->lost_pages = true;
    if (--(*leaf)->used == 0) {
        bs_release(&bitmap->allocator, *leaf);
        *leaf = NULL;
        bitmap->leaf_count--;
    }
}

void bs_drop_page_if_empty(bitsift_bitmap *bitmap, uint64_t page) {
    if (bs_is_zero(bs_page_at(bitmap, page), BS_PAGE_BYTES))
        bs_drop_page(bitmap, page);
}

void bs_drop_empty_pages(bitsift_bitmap *bitmap) {
    BS_FOR_EACH_PAGE (page, bitmap)
        bs_drop_page_if_empty(bitmap, page);
}

bitsift_status bs_store_page(bitsift_bitmap *bitmap, uint64_t page, const void *bytes,
                             size_t size) {
    uint64_t *words;
    if (bs_is_zero(bytes, size))
        return BITSIFT_OK;
    BS_TRY(bs_open_page(bitmap, page, &words));
    memcpy(words, bytes, size);
    return BITSIFT_OK;
}

void bs_forget_changes(bitsift_bitmap *bitmap) {
    for (size_t slot = 0; slot < bitmap->leaf_slots; slot++)
        if (bitmap->leaves[slot])
            memset(bitmap->leaves[slot]->changed, 0, BS_LEAF_PAGES);
    bitmap->lost_pages = false;
}
