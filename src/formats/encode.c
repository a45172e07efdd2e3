/* A set, or its changes, as one section. */
#include "formats/bsf.h"

#include <string.h>

enum { MAX_WRITE_BYTES = 1 << 20 };

/* Walks over the pages that a section holds. It starts as all zeros. */
struct cursor {
    size_t region_index;
    const struct bs_region *region;
    uint64_t page;
    size_t size;
    bool starts_run;
};

/* Moves to the next page, and says whether there is one. */
static bool advance(const struct bs_section *section, struct cursor *at) {
    bool only_changed = !section->is_whole;
    uint64_t page = BS_NO_PAGE;
    if (at->region)
        page = at->region->calls->next_page(at->region, at->page + 1, only_changed);
    at->starts_run = page != at->page + 1;
    while (page == BS_NO_PAGE) {
        if (at->region)
            at->region_index++;
        at->region = bs_region_of(section->set, at->region_index);
        if (!at->region)
            return false;
        page = at->region->calls->next_page(at->region, 0, only_changed);
    }
    at->page = page;
    at->size = bs_page_size(at->region, page);
    return true;
}

static const uint64_t *words_at(const struct cursor *at) {
    return at->region->calls->words(at->region, at->page);
}

struct bs_section bs_outline_section(const bitsift_set *set, bool is_whole) {
    struct bs_section section = {.set = set, .is_whole = is_whole};
    struct bs_header *header = &section.header;
    header->options = bs_store_options(&set->options);
    if (set->structure->descriptors)
        header->descriptor_count = (uint32_t)bs_region_count(set);
    header->has_allowlist = is_whole || set->allowlist.changed;
    if (header->has_allowlist)
        header->allowlist_bytes =
            set->allowlist.count * sizeof(uint32_t) + set->allowlist.key_bytes;
    for (struct cursor at = {0}; advance(&section, &at);) {
        header->run_count += at.starts_run;
        header->page_count++;
        header->data_bytes += at.size;
    }
    return section;
}

static bitsift_status put_allowed_key(void *context, bitsift_key key) {
    uint8_t **out = context;
    uint32_t size = (uint32_t)key.size;
    memcpy(*out, &size, sizeof size);
    memcpy(*out + sizeof size, key.data, size);
    *out += sizeof size + size;
    return BITSIFT_OK;
}

static bitsift_status fill_index(struct bs_section *section) {
    const bitsift_set *set = section->set;
    struct bs_index index = bs_index_at(&section->header, section->index);
    if (set->structure->descriptors)
        set->structure->descriptors->write(set->contents, &index.descriptors);
    size_t runs = 0, pages = 0;
    for (struct cursor at = {0}; advance(section, &at);) {
        if (at.starts_run)
            index.runs[runs++] = (struct bs_run){.region = at.region_index, .first_page = at.page};
        index.runs[runs - 1].pages++;
        index.checksums[pages++] = bs_checksum(words_at(&at), at.size);
    }
    if (!section->header.allowlist_bytes)
        return BITSIFT_OK;
    return bs_allowlist_visit(&set->allowlist, put_allowed_key, &index.allowlist);
}

/* The pages are written straight from the set's memory. Those of one array are joined into larger
 * writes. Others may be neighbours only by chance, and equal sets should be written in equal
 * pieces. */
bitsift_status bs_write_pages(const struct bs_section *section, struct bs_sink *sink) {
    const uint64_t *start = NULL;
    size_t size = 0;
    for (struct cursor at = {0}; advance(section, &at);) {
        const uint64_t *words = words_at(&at);
        bool joins = size && size < MAX_WRITE_BYTES && at.region->calls->is_one_array &&
                     words == start + size / 8;
        if (!joins) {
            if (size)
                BS_TRY(sink->write(sink, start, size));
            start = words;
            size = 0;
        }
        size += at.size;
    }
    return size ? sink->write(sink, start, size) : BITSIFT_OK;
}

static bitsift_status write_parts(struct bs_section *section, struct bs_sink *sink,
                                  struct bs_position *position) {
    struct bs_header *header = &section->header;
    BS_TRY(fill_index(section));
    header->index_checksum = bs_checksum(section->index, bs_index_bytes(header));
    header->checksum = bs_header_checksum(header, position->checksum);
    *position = (struct bs_position){position->end + bs_section_bytes(header), header->checksum};
    if (section->is_whole) {
        struct bs_root roots[2];
        bs_make_root(*position, &roots[0]);
        roots[1] = roots[0];
        BS_TRY(sink->write(sink, roots, sizeof roots));
    }
    BS_TRY(sink->write(sink, header, sizeof *header));
    BS_TRY(sink->write(sink, section->index, bs_index_bytes(header)));
    return bs_write_pages(section, sink);
}

bitsift_status bs_write_section(struct bs_section section, struct bs_sink *sink,
                                struct bs_position *position) {
    const bitsift_allocator *allocator = &section.set->allocator;
    section.index = bs_allocate(allocator, bs_index_bytes(&section.header));
    if (!section.index)
        return BITSIFT_ERROR_MEMORY;
    bitsift_status status = write_parts(&section, sink, position);
    bs_release(allocator, section.index);
    return status;
}
