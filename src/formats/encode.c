/* A set, or its changes, as one record. */
#include "formats/native.h"

#include "base/status.h"
#include "bitmap/pages.h"

#include <string.h>

enum { MAX_WRITE_BYTES = 1 << 20 };

/* Walks over the pages that a record holds. Starts as all zeros. */
struct cursor {
    uint64_t stage, page;
    size_t size;
    bool starts_run;
};

static bool find_bitmap_page(const struct bs_record *record, struct cursor *at) {
    const bitsift_bitmap *bitmap = record->set->bitmap;
    at->size = BS_PAGE_BYTES;
    for (; (at->page = bs_next_page(bitmap, at->page)) != BITSIFT_NO_INDEX; at->page++)
        if (record->is_whole || *bs_page_changed(bitmap, at->page))
            return true;
    return false;
}

static bool find_filter_page(const struct bs_record *record, struct cursor *at) {
    const struct bs_filter *filter = &record->set->filter;
    for (; at->stage < filter->stage_count; at->stage++, at->page = 0) {
        const struct bs_bits *bits = &filter->stages[at->stage].bits;
        for (; at->page < bs_bits_pages(bits); at->page++) {
            if (record->is_whole || bs_bits_page_changed(bits, at->page)) {
                at->size = bs_bits_page_size(bits, at->page);
                return true;
            }
        }
    }
    return false;
}

static bool advance(const struct bs_record *record, struct cursor *at) {
    bool is_first = at->size == 0;
    at->page += !is_first;
    struct cursor neighbour = *at;
    bool found = (record->set->bitmap ? find_bitmap_page : find_filter_page)(record, at);
    at->starts_run = is_first || at->stage != neighbour.stage || at->page != neighbour.page;
    return found;
}

static const uint64_t *words_at(const bitsift_set *set, const struct cursor *at) {
    return set->bitmap ? bs_page_at(set->bitmap, at->page)
                       : bs_bits_page(&set->filter.stages[at->stage].bits, at->page);
}

struct bs_record bs_outline_record(const bitsift_set *set, bool is_whole) {
    struct bs_record record = {.set = set, .is_whole = is_whole};
    struct bs_header *header = &record.header;
    header->options = bs_store_options(&set->options);
    header->stage_count = (uint32_t)set->filter.stage_count;
    header->count_excess = set->filter.estimate.excess;
    header->is_count_estimated = set->filter.estimate.is_needed;
    header->has_allowlist = is_whole || set->allowlist.changed;
    if (header->has_allowlist)
        header->allowlist_bytes =
            set->allowlist.count * sizeof(uint32_t) + set->allowlist.key_bytes;
    for (struct cursor at = {0}; advance(&record, &at);) {
        header->run_count += at.starts_run;
        header->page_count++;
        header->data_bytes += at.size;
    }
    return record;
}

static bitsift_status put_allowed_key(void *context, bitsift_key key) {
    uint8_t **out = context;
    uint32_t size = (uint32_t)key.size;
    memcpy(*out, &size, sizeof size);
    memcpy(*out + sizeof size, key.data, size);
    *out += sizeof size + size;
    return BITSIFT_OK;
}

static uint16_t stage_flags(const bitsift_set *set, const struct bs_shape *shape) {
    return (uint16_t)((shape->has_32_bit_indexes ? BS_STAGE_32_BIT_INDEXES : 0) |
                      (shape->geometry.salt ? BS_STAGE_SPREADS : 0) |
                      (shape->seed != set->options.seed ? BS_STAGE_OTHER_SEED : 0));
}

static bitsift_status fill_index(const struct bs_record *record) {
    const bitsift_set *set = record->set;
    struct bs_index index = bs_index_at(&record->header, record->index);
    for (size_t i = 0; i < set->filter.stage_count; i++) {
        const struct bs_shape *shape = &set->filter.stages[i].shape;
        index.stages[i] = (struct bs_stored_stage){shape->bytes,
                                                   shape->capacity,
                                                   set->filter.stages[i].count,
                                                   shape->error_rate,
                                                   (uint16_t)shape->geometry.segments,
                                                   (uint16_t)shape->geometry.lanes,
                                                   (uint16_t)shape->hashes,
                                                   stage_flags(set, shape)};
    }
    for (struct cursor at = {0}; advance(record, &at);) {
        if (at.starts_run)
            *index.runs++ = (struct bs_run){at.stage, at.page, 0};
        index.runs[-1].pages++;
        *index.checksums++ = set->kernel->checksum(words_at(set, &at), at.size, 0);
    }
    return record->header.allowlist_bytes
               ? bs_allowlist_visit(&set->allowlist, put_allowed_key, &index.allowlist)
               : BITSIFT_OK;
}

/* Straight from the set's memory, joining a filter's pages where they are neighbours. A bitmap's
 * lie by chance, and equal sets should be written in equal pieces. */
bitsift_status bs_write_pages(const struct bs_record *record, struct bs_sink *sink) {
    const uint64_t *start = NULL;
    size_t size = 0;
    for (struct cursor at = {0}; advance(record, &at); size += at.size) {
        const uint64_t *words = words_at(record->set, &at);
        if (size && (record->set->bitmap || words != start + size / 8 || size >= MAX_WRITE_BYTES)) {
            BS_TRY(sink->write(sink, start, size));
            size = 0;
        }
        start = size ? start : words;
    }
    return size ? sink->write(sink, start, size) : BITSIFT_OK;
}

static bitsift_status write_parts(struct bs_record *record, struct bs_sink *sink,
                                  struct bs_position *position) {
    struct bs_header *header = &record->header;
    BS_TRY(fill_index(record));
    header->index_checksum = bs_kernel()->checksum(record->index, bs_index_bytes(header), 0);
    header->checksum = bs_header_checksum(header, position->checksum);
    *position = (struct bs_position){position->end + bs_record_bytes(header), header->checksum};
    if (record->is_whole) {
        struct bs_root roots[2];
        bs_make_root(*position, &roots[0]);
        roots[1] = roots[0];
        BS_TRY(sink->write(sink, roots, sizeof roots));
    }
    BS_TRY(sink->write(sink, header, sizeof *header));
    BS_TRY(sink->write(sink, record->index, bs_index_bytes(header)));
    return bs_write_pages(record, sink);
}

bitsift_status bs_write_record(struct bs_record record, struct bs_sink *sink,
                               struct bs_position *position) {
    const bitsift_allocator *allocator = &record.set->allocator;
    record.index = bs_allocate(allocator, bs_index_bytes(&record.header));
    if (!record.index)
        return BITSIFT_ERROR_MEMORY;
    bitsift_status status = write_parts(&record, sink, position);
    bs_release(allocator, record.index);
    return status;
}
