#include "pages/dense.h"

#include "base/status.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

/* Single pages cost little more to read than a full load, but their memory comes on top of it, and
 * the kernels cannot take a batch to them. So at most one page in 32 is read singly. */
enum { PAGES_PER_CACHED_PAGE = 32, ALWAYS_LOADED_PAGES = 128 };

/* Few enough that they are still in the processor's cache for their checksums. */
enum { PAGES_PER_READ = 16 };

/* Whole huge pages, so that no two threads wait for the kernel to clear the same one. */
enum { PAGES_PER_TASK = 2 * BS_HUGE_PAGE_BYTES / BS_PAGE_BYTES };

struct bs_cached_page {
    uint64_t words[BS_PAGE_WORDS]; /* first, so that they are aligned for a kernel */
    struct bs_cached_page *next;
};

static uint64_t page_count(const struct bs_dense *dense) {
    return bs_pages_in(dense->region.bytes);
}

/* ---- Loading ---- */

static void leave_storage(struct bs_dense *dense) {
    while (dense->cached_list) {
        struct bs_cached_page *page = dense->cached_list;
        dense->cached_list = page->next;
        bs_release_aligned(dense->allocator, page->words, sizeof *page);
    }
    bs_release(dense->allocator, dense->cached);
    bs_release(dense->allocator, dense->checksums);
    bs_release(dense->allocator, dense->moved_to);
    dense->cached = NULL;
    dense->checksums = NULL;
    dense->moved_to = NULL;
    dense->storage = NULL;
    dense->region.is_in_storage = false;
}

static void release_words(const struct bs_dense *dense, uint64_t *words) {
    if (dense->unmap && words)
        dense->unmap(words, dense->region.bytes);
    else
        bs_release_aligned(dense->allocator, words, dense->region.bytes);
}

static uint64_t home_of(const struct bs_dense *dense, uint64_t page) {
    return dense->home_offset + page * BS_PAGE_BYTES;
}

static bitsift_status read_page(const struct bs_dense *dense, uint64_t page, uint64_t *words) {
    uint64_t offset = dense->moved_to[page] ? dense->moved_to[page] : home_of(dense, page);
    return bs_read_checked(dense->storage, offset, words, bs_page_size(&dense->region, page),
                           dense->checksums[page]);
}

/* `words` holds the page as it was first written. This puts its latest version there. */
static bitsift_status update_page(const struct bs_dense *dense, uint64_t page, uint64_t *words) {
    size_t size = bs_page_size(&dense->region, page);
    if (dense->cached[page]) {
        memcpy(words, dense->cached[page], size);
        return BITSIFT_OK;
    }
    if (dense->moved_to[page])
        return read_page(dense, page, words);
    bool is_sound = bs_checksum(words, size) == dense->checksums[page];
    return is_sound ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED;
}

/* The loading of a region, in tasks that any threads can share. */
struct filling {
    const struct bs_dense *dense;
    uint64_t *words;
    _Atomic bitsift_status status; /* of the first task that failed */
    int cause;                     /* its errno */
};

static bitsift_status fill_pages(const struct bs_dense *dense, uint64_t *all_words, uint64_t first,
                                 uint64_t end) {
    bool is_mapped = dense->unmap != NULL;
    for (uint64_t page = first; page < end; page++) {
        uint64_t *words = all_words + page * BS_PAGE_WORDS;
        if (!is_mapped && page % PAGES_PER_READ == 0) {
            size_t size = bs_bytes_of_pages(dense->region.bytes, page, PAGES_PER_READ);
            BS_TRY(dense->storage->read(dense->storage, home_of(dense, page), words, size));
        }
        BS_TRY(update_page(dense, page, words));
    }
    return BITSIFT_OK;
}

static void do_task(void *context, size_t index) {
    struct filling *filling = context;
    if (filling->status < 0)
        return;
    uint64_t first = index * PAGES_PER_TASK;
    uint64_t end = bs_min(first + PAGES_PER_TASK, page_count(filling->dense));
    bitsift_status status = fill_pages(filling->dense, filling->words, first, end);
    bitsift_status so_far = BITSIFT_OK;
    if (status < 0 && atomic_compare_exchange_strong(&filling->status, &so_far, status))
        filling->cause = errno;
}

static bitsift_status fill(const struct bs_dense *dense, uint64_t *words) {
    const struct bs_storage *storage = dense->storage;
    size_t tasks = bs_divide_up(page_count(dense), PAGES_PER_TASK);
    if (!storage->run_tasks || tasks == 1)
        return fill_pages(dense, words, 0, page_count(dense));
    struct filling filling = {.dense = dense, .words = words};
    storage->run_tasks(storage->runner_context, do_task, &filling, tasks);
    if (filling.status < 0)
        errno = filling.cause;
    return filling.status;
}

bitsift_status bs_region_load(struct bs_region *region) {
    struct bs_dense *dense = (struct bs_dense *)region;
    struct bs_storage *storage = dense->storage;
    uint64_t *words;
    if (storage->map) {
        dense->unmap = storage->unmap;
        words = storage->map(storage, dense->home_offset, region->bytes);
        if (!words)
            return BITSIFT_ERROR_IO;
    } else {
        words = bs_allocate_aligned(dense->allocator, region->bytes);
        if (!words)
            return BITSIFT_ERROR_MEMORY;
    }
    bitsift_status status = fill(dense, words);
    if (status < 0) {
        release_words(dense, words);
        return status;
    }
    leave_storage(dense);
    dense->words = words;
    return BITSIFT_OK;
}

bitsift_status bs_dense_expect(struct bs_dense *dense, uint64_t visits) {
    if (dense->words)
        return BITSIFT_OK;
    dense->demand += visits;
    uint64_t pages = page_count(dense);
    bool is_due = pages <= ALWAYS_LOADED_PAGES || dense->demand > pages / PAGES_PER_CACHED_PAGE;
    return is_due ? bs_region_load(&dense->region) : BITSIFT_OK;
}

bitsift_status bs_dense_cache_page(struct bs_dense *dense, uint64_t page) {
    if (dense->cached[page])
        return BITSIFT_OK;
    struct bs_cached_page *fresh =
        (struct bs_cached_page *)bs_allocate_aligned(dense->allocator, sizeof *fresh);
    if (!fresh)
        return BITSIFT_ERROR_MEMORY;
    bitsift_status status = read_page(dense, page, fresh->words);
    if (status < 0) {
        bs_release_aligned(dense->allocator, fresh->words, sizeof *fresh);
        return status;
    }
    fresh->next = dense->cached_list;
    dense->cached_list = fresh;
    dense->cached[page] = fresh->words;
    return BITSIFT_OK;
}

/* Notes where the pages are, so that they can be read when they are needed. */
static void note_places(struct bs_dense *dense, const struct bs_stored_pages *pages) {
    memcpy(dense->checksums + pages->first_page, pages->checksums,
           pages->count * sizeof *pages->checksums);
    /* The first pages to come are the whole region. */
    if (!dense->home_offset) {
        dense->home_offset = pages->offset;
        return;
    }
    for (uint64_t i = 0; i < pages->count; i++)
        dense->moved_to[pages->first_page + i] = pages->offset + i * BS_PAGE_BYTES;
}

bitsift_status bs_region_restore(struct bs_region *region, const struct bs_stored_pages *pages) {
    struct bs_dense *dense = (struct bs_dense *)region;
    if (region->is_in_storage)
        note_places(dense, pages);
    /* A page that is in memory must be brought up to date now. */
    for (uint64_t i = 0; i < pages->count; i++) {
        uint64_t page = pages->first_page + i, unwanted[BS_PAGE_WORDS];
        uint64_t *words = pages->only_checks ? unwanted : bs_dense_page(dense, page);
        if (words)
            BS_TRY(bs_read_checked(pages->storage, pages->offset + i * BS_PAGE_BYTES, words,
                                   bs_page_size(region, page), pages->checksums[i]));
    }
    return BITSIFT_OK;
}

/* ---- Changes ---- */

/* If there is no memory for the flags, all pages count as changed, which is safe. */
void bs_region_forget_changes(struct bs_region *region) {
    struct bs_dense *dense = (struct bs_dense *)region;
    uint64_t pages = page_count(dense);
    if (!dense->changed)
        dense->changed = bs_allocate(dense->allocator, pages);
    else if (dense->unchanged != pages)
        memset(dense->changed, 0, pages);
    dense->unchanged = dense->changed ? pages : 0;
}

void bs_dense_change_all(struct bs_dense *dense) {
    bs_release(dense->allocator, dense->changed);
    dense->changed = NULL;
    dense->unchanged = 0;
}

uint64_t bs_region_next_page(const struct bs_region *region, uint64_t page, bool only_changed) {
    const struct bs_dense *dense = (const struct bs_dense *)region;
    for (; page < page_count(dense); page++)
        if (!only_changed || !dense->changed || dense->changed[page])
            return page;
    return BS_NO_PAGE;
}

const uint64_t *bs_region_words(const struct bs_region *region, uint64_t page) {
    return bs_dense_page((const struct bs_dense *)region, page);
}

/* ---- A region's life ---- */

bitsift_status bs_dense_init(struct bs_dense *dense, const bitsift_allocator *allocator,
                             uint64_t bytes, struct bs_storage *storage) {
    *dense = (struct bs_dense){
        .region = {.bytes = bs_whole_cache_lines(bytes), .is_in_storage = storage != NULL},
        .allocator = allocator,
        .storage = storage,
    };
    if (!storage) {
        dense->words = bs_allocate_aligned(allocator, dense->region.bytes);
        return dense->words ? BITSIFT_OK : BITSIFT_ERROR_MEMORY;
    }
    dense->checksums = bs_allocate(allocator, page_count(dense) * sizeof *dense->checksums);
    dense->moved_to = bs_allocate(allocator, page_count(dense) * sizeof *dense->moved_to);
    dense->cached = bs_allocate(allocator, page_count(dense) * sizeof *dense->cached);
    /* The flags are needed from the start. Without them every page would count as changed, and a
     * commit would try to write pages that are not in memory. */
    bs_region_forget_changes(&dense->region);
    if (dense->checksums && dense->moved_to && dense->cached && dense->changed)
        return BITSIFT_OK;
    bs_dense_release(dense);
    return BITSIFT_ERROR_MEMORY;
}

void bs_dense_release(struct bs_dense *dense) {
    leave_storage(dense);
    release_words(dense, dense->words);
    bs_dense_change_all(dense);
    dense->words = NULL;
}
