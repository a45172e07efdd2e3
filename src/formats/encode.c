/* A set, or its changes, as one section. */
#include "formats/bsf.h"

#include "structures/chosen_rate.h"

#include <string.h>

enum { MAX_WRITE_BYTES = 1 << 20 };

/* ---- Contents that lie in regions ---- */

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
        page = bs_region_next_page(at->region, at->page + 1, only_changed);
    at->starts_run = page != at->page + 1;
    while (page == BS_NO_PAGE) {
        if (at->region)
            at->region_index++;
        at->region = bs_region_of(section->set, at->region_index);
        if (!at->region)
            return false;
        page = bs_region_next_page(at->region, 0, only_changed);
    }
    at->page = page;
    at->size = bs_page_size(at->region, page);
    return true;
}

static const uint64_t *words_at(const struct cursor *at) {
    return bs_region_words(at->region, at->page);
}

/* ---- Contents that are packed. That is done three times: to measure, to sum and to write. ---- */

struct packing {
    struct bs_packer packer; /* first, so that the calls for a page can find the rest */
    uint64_t *checksums;
    struct bs_sink *sink;
};

static bitsift_status pack(const struct bs_section *section, struct bs_packer *packer) {
    const bitsift_set *set = section->set;
    BS_TRY(set->structure->packing->pack(set->contents, !section->is_whole, packer));
    return bs_finish_packing(packer);
}

/* A failure comes up again when the section is written. */
static void outline_packed(struct bs_section *section) {
    struct bs_packer packer;
    bs_start_packing(&packer, NULL);
    (void)pack(section, &packer);
    section->header.data_bytes = packer.total;
    section->header.page_count = bs_pages_in(packer.total);
}

static bitsift_status sum_page(struct bs_packer *packer, const void *bytes, size_t size) {
    *((struct packing *)packer)->checksums++ = bs_checksum(bytes, size);
    return BITSIFT_OK;
}

static bitsift_status sum_packed(const struct bs_section *section, uint64_t *checksums) {
    struct packing packing = {.checksums = checksums};
    bs_start_packing(&packing.packer, sum_page);
    return pack(section, &packing.packer);
}

static bitsift_status write_page(struct bs_packer *packer, const void *bytes, size_t size) {
    struct bs_sink *sink = ((struct packing *)packer)->sink;
    return sink->write(sink, bytes, size);
}

static bitsift_status write_packed(const struct bs_section *section, struct bs_sink *sink) {
    struct packing packing = {.sink = sink};
    bs_start_packing(&packing.packer, write_page);
    return pack(section, &packing.packer);
}

/* ---- The section ---- */

static bool has_comparison(const struct bs_section *section) {
    return section->is_whole && bs_compares_texts(&section->set->options);
}

struct bs_section bs_outline_section(const bitsift_set *set, bool is_whole) {
    struct bs_section section = {.set = set, .is_whole = is_whole};
    struct bs_header *header = &section.header;
    header->options = bs_store_options(&set->options);
    header->rate_origin = bs_rate_origin_to_save(&set->options);
    header->window = set->options.window;
    header->window_keys = set->options.window_keys;
    if (set->structure->descriptors)
        header->descriptor_count = (uint32_t)bs_region_count(set);
    if (has_comparison(&section))
        header->entry_bytes += sizeof(uint32_t) + sizeof set->comparison;
    if (is_whole || set->allowlist.changed) {
        header->replaces |= BS_REPLACES_ALLOWLIST;
        header->entry_bytes += set->allowlist.count * sizeof(uint32_t) + set->allowlist.key_bytes;
    }
    if (is_whole ? set->notes.count > 0 : set->notes.changed) {
        header->replaces |= BS_REPLACES_NOTES;
        header->entry_bytes += set->notes.count * sizeof(uint32_t) + set->notes.bytes;
    }
    if (bs_packing_of(set))
        outline_packed(&section);
    for (struct cursor at = {0}; advance(&section, &at);) {
        header->run_count += at.starts_run;
        header->page_count++;
        header->data_bytes += at.size;
    }
    return section;
}

static void put_entry(uint8_t **out, enum bs_entry_type type, bitsift_key bytes) {
    uint32_t head = (uint32_t)type << BS_ENTRY_SIZE_BITS | (uint32_t)bytes.size;
    memcpy(*out, &head, sizeof head);
    memcpy(*out + sizeof head, bytes.data, bytes.size);
    *out += sizeof head + bytes.size;
}

static bitsift_status put_allowed_key(void *out, const struct bs_allowed *entry) {
    put_entry(out, entry->origin == BS_FROM_USER ? BS_ENTRY_ALLOWED : BS_ENTRY_EXCEPTION,
              bs_allowed_key(entry));
    return BITSIFT_OK;
}

static bitsift_status put_entries(const struct bs_section *section, uint8_t *out) {
    const bitsift_set *set = section->set;
    if (has_comparison(section))
        put_entry(&out, BS_ENTRY_COMPARISON,
                  (bitsift_key){&set->comparison, sizeof set->comparison});
    if (section->header.replaces & BS_REPLACES_ALLOWLIST && set->allowlist.count)
        BS_TRY(bs_allowlist_visit(&set->allowlist, put_allowed_key, &out));
    if (section->header.replaces & BS_REPLACES_NOTES)
        for (const struct bs_note *note = set->notes.first; note; note = note->next)
            put_entry(&out, BS_ENTRY_NOTE, (bitsift_key){note->bytes, note->size});
    return BITSIFT_OK;
}

static bitsift_status fill_index(struct bs_section *section) {
    const bitsift_set *set = section->set;
    struct bs_index index = bs_index_at(&section->header, section->index);
    if (set->structure->descriptors)
        set->structure->descriptors->write(set->contents, &index.descriptors);
    if (bs_packing_of(set))
        BS_TRY(sum_packed(section, index.checksums));
    size_t runs = 0, pages = 0;
    for (struct cursor at = {0}; advance(section, &at);) {
        if (at.starts_run)
            index.runs[runs++] = (struct bs_run){.region = at.region_index, .first_page = at.page};
        index.runs[runs - 1].pages++;
        index.checksums[pages++] = bs_checksum(words_at(&at), at.size);
    }
    return put_entries(section, index.entries);
}

/* A region's pages are written straight from the set's memory, joined into larger writes. */
bitsift_status bs_write_pages(const struct bs_section *section, struct bs_sink *sink) {
    if (bs_packing_of(section->set))
        return write_packed(section, sink);
    const uint64_t *start = NULL;
    size_t size = 0;
    for (struct cursor at = {0}; advance(section, &at);) {
        const uint64_t *words = words_at(&at);
        bool joins = size && size < MAX_WRITE_BYTES && words == start + size / 8;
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
