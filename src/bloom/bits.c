#include "bloom/bits.h"

#include "base/status.h"
#include "kernels/kernels.h"

#include <string.h>

/* Single pages cost little more to read than a full load, but their memory comes on top of it, and
 * the vector kernels cannot use them. */
enum { PAGES_PER_CACHED_PAGE = 32, ALWAYS_LOADED_PAGES = 128 };

/* Few enough that they are still in the cache for their checksums. */
enum { PAGES_PER_READ = 16 };

struct bs_cached_page {
    struct bs_cached_page *next;
    uint64_t words[BS_PAGE_WORDS];
};

bitsift_status bs_bits_init(struct bs_bits *bits, const bitsift_allocator *allocator,
                            uint64_t bytes, struct bs_page_source *source) {
    *bits =
        (struct bs_bits){.allocator = allocator, .bytes = bs_whole_lines(bytes), .source = source};
    if (!source) {
        bits->words = bs_allocate_lines(allocator, bits->bytes);
        return bits->words ? BITSIFT_OK : BITSIFT_ERROR_MEMORY;
    }
    bits->checksums = bs_allocate(allocator, bs_bits_pages(bits) * sizeof *bits->checksums);
    bits->moved_to = bs_allocate(allocator, bs_bits_pages(bits) * sizeof *bits->moved_to);
    bits->cached = bs_allocate(allocator, bs_bits_pages(bits) * sizeof *bits->cached);
    /* Tracked from the start: "all changed" would stand for pages that are not here. */
    bs_bits_track_changes(bits);
    if (bits->checksums && bits->moved_to && bits->cached && bits->changed)
        return BITSIFT_OK;
    bs_bits_release(bits);
    return BITSIFT_ERROR_MEMORY;
}

static void release_pages(struct bs_bits *bits) {
    while (bits->cached_list) {
        struct bs_cached_page *page = bits->cached_list;
        bits->cached_list = page->next;
        bs_release(bits->allocator, page);
    }
    bs_release(bits->allocator, bits->cached);
    bs_release(bits->allocator, bits->checksums);
    bs_release(bits->allocator, bits->moved_to);
    bits->cached = NULL;
    bits->checksums = bits->moved_to = NULL;
    bits->source = NULL;
}

static void release_words(const struct bs_bits *bits, uint64_t *words) {
    if (bits->unmap && words)
        bits->unmap(words, bits->bytes);
    else
        bs_release_lines(bits->allocator, words, bits->bytes);
}

void bs_bits_release(struct bs_bits *bits) {
    release_pages(bits);
    release_words(bits, bits->words);
    bs_bits_change_all(bits);
    bits->words = NULL;
}

static bitsift_status check_page(const struct bs_bits *bits, uint64_t page, uint64_t *words) {
    uint64_t checksum = bs_kernel()->checksum(words, bs_bits_page_size(bits, page), 0);
    return checksum == bits->checksums[page] ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED;
}

static uint64_t home_of(const struct bs_bits *bits, uint64_t page) {
    return bits->home_offset + page * BS_PAGE_BYTES;
}

static bitsift_status read_page(const struct bs_bits *bits, uint64_t page, uint64_t *words) {
    uint64_t offset = bits->moved_to[page] ? bits->moved_to[page] : home_of(bits, page);
    BS_TRY(bits->source->read(bits->source, offset, words, bs_bits_page_size(bits, page)));
    return check_page(bits, page, words);
}

/* Takes the stage as first written, unless that is mapped, and then what has changed since. */
static bitsift_status fill(const struct bs_bits *bits, uint64_t *words) {
    for (uint64_t page = 0; page < bs_bits_pages(bits); page++, words += BS_PAGE_WORDS) {
        size_t stretch = bs_min(bits->bytes - page * BS_PAGE_BYTES, PAGES_PER_READ * BS_PAGE_BYTES);
        if (!bits->unmap && page % PAGES_PER_READ == 0)
            BS_TRY(bits->source->read(bits->source, home_of(bits, page), words, stretch));
        if (bits->cached[page])
            memcpy(words, bits->cached[page], bs_bits_page_size(bits, page));
        else
            BS_TRY((bits->moved_to[page] ? read_page : check_page)(bits, page, words));
    }
    return BITSIFT_OK;
}

bitsift_status bs_bits_load(struct bs_bits *bits) {
    if (bits->words)
        return BITSIFT_OK;
    struct bs_page_source *source = bits->source;
    bits->unmap = source->map ? source->unmap : NULL;
    uint64_t *words = source->map ? source->map(source, bits->home_offset, bits->bytes)
                                  : bs_allocate_lines(bits->allocator, bits->bytes);
    if (!words)
        return source->map ? BITSIFT_ERROR_IO : BITSIFT_ERROR_MEMORY;
    bitsift_status status = fill(bits, words);
    if (status < 0) {
        release_words(bits, words);
        return status;
    }
    release_pages(bits);
    bits->words = words;
    return BITSIFT_OK;
}

bitsift_status bs_bits_expect(struct bs_bits *bits, uint64_t lines) {
    if (bits->words)
        return BITSIFT_OK;
    bits->demand += lines;
    uint64_t pages = bs_bits_pages(bits);
    bool is_due = pages <= ALWAYS_LOADED_PAGES || bits->demand > pages / PAGES_PER_CACHED_PAGE;
    return is_due ? bs_bits_load(bits) : BITSIFT_OK;
}

bitsift_status bs_bits_cache_page(struct bs_bits *bits, uint64_t page) {
    if (bits->cached[page])
        return BITSIFT_OK;
    struct bs_cached_page *fresh = bs_allocate(bits->allocator, sizeof *fresh);
    bitsift_status status = fresh ? read_page(bits, page, fresh->words) : BITSIFT_ERROR_MEMORY;
    if (status < 0) {
        bs_release(bits->allocator, fresh);
        return status;
    }
    fresh->next = bits->cached_list;
    bits->cached_list = fresh;
    bits->cached[page] = fresh->words;
    return BITSIFT_OK;
}

void bs_bits_track_changes(struct bs_bits *bits) {
    uint64_t pages = bs_bits_pages(bits);
    if (!bits->changed)
        bits->changed = bs_allocate(bits->allocator, pages);
    else if (bits->unchanged != pages)
        memset(bits->changed, 0, pages);
    bits->unchanged = bits->changed ? pages : 0;
}

void bs_bits_change_all(struct bs_bits *bits) {
    bs_release(bits->allocator, bits->changed);
    bits->changed = NULL;
    bits->unchanged = 0;
}
