/* The paged store, in which the filters keep their bits.
 *
 * A region is a row of numbered pages of 8 KiB. It knows which pages have changed since the last
 * commit, and it can take pages back from a file and check them. Saving, loading and committing use
 * only what this file declares, so they work for any structure. dense.h has what a structure needs
 * beyond that, to work on the bits. */
#ifndef BS_REGION_H
#define BS_REGION_H

#include "base/memory.h"

#define BS_NO_PAGE UINT64_MAX

/* The bytes of a saved set: a file, a stream or memory. */
struct bs_storage {
    /* BITSIFT_ERROR_DAMAGED if the storage ends first. It has then read what there was. */
    bitsift_status (*read)(struct bs_storage *storage, uint64_t offset, void *into, size_t size);
    /* Gives a copy-on-write view, or NULL with errno set. Leave it NULL to have pages copied. */
    uint64_t *(*map)(struct bs_storage *storage, uint64_t offset, size_t size);
    void (*unmap)(uint64_t *words, size_t size);
    /* Optional, for storage that several threads can read at once. */
    bitsift_task_runner *run_tasks;
    void *runner_context;
};

/* Reads some bytes, and gives BITSIFT_ERROR_DAMAGED unless they have the checksum. */
bitsift_status bs_read_checked(struct bs_storage *storage, uint64_t offset, void *into, size_t size,
                               uint64_t checksum);
uint64_t bs_checksum(const void *bytes, size_t size);

/* Neighbouring pages of a region, which lie one after another in storage. */
struct bs_stored_pages {
    struct bs_storage *storage;
    uint64_t offset; /* of the first */
    uint64_t first_page, count;
    const uint64_t *checksums;
    bool only_checks; /* read and check each page, but keep none */
};

struct bs_region {
    uint64_t bytes;     /* of all the pages that it can have; a number of whole cache lines */
    bool is_in_storage; /* some pages are not loaded, so even a lookup may change the region */
    /* A commit can add and replace pages. This says that the region has changed in some other way,
     * so that the next commit must write the whole set again. */
    bool is_reshaped;
    bool has_new_descriptor; /* so the next commit is needed even if no page has changed */
};

/* ---- In dense.c ---- */

/* `page` itself or, with `only_changed`, the first from there on that has changed. Otherwise
 * BS_NO_PAGE. */
uint64_t bs_region_next_page(const struct bs_region *region, uint64_t page, bool only_changed);
/* For a page that is loaded, as every changed page is. */
const uint64_t *bs_region_words(const struct bs_region *region, uint64_t page);
/* Takes the pages in place of any that it has. It may leave them in storage for now. */
bitsift_status bs_region_restore(struct bs_region *region, const struct bs_stored_pages *pages);
/* Brings in every page. It is called only while `is_in_storage`. */
bitsift_status bs_region_load(struct bs_region *region);
/* From now on no page counts as changed. */
void bs_region_forget_changes(struct bs_region *region);

/* ---- Sizes ---- */

static inline uint64_t bs_pages_in(uint64_t region_bytes) {
    return bs_divide_up(region_bytes, BS_PAGE_BYTES);
}

/* The bytes of `count` pages from `first_page` on. Only a region's last page can be short. */
static inline uint64_t bs_bytes_of_pages(uint64_t region_bytes, uint64_t first_page,
                                         uint64_t count) {
    return bs_min(count * BS_PAGE_BYTES, region_bytes - first_page * BS_PAGE_BYTES);
}

static inline size_t bs_page_size(const struct bs_region *region, uint64_t page) {
    return bs_bytes_of_pages(region->bytes, page, 1);
}

#endif
