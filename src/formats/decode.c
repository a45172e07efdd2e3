/* Reads sections into a set.
 *
 * A checksum shows that the bytes are as they were written, but anyone may have written them. So
 * every size is checked against the data that is really there before memory is allocated for it. */
#include "formats/bsf.h"

#include "structures/options.h"

#include <string.h>

struct reading {
    struct bs_decoder *decoder;
    bitsift_set *set;
    struct bs_header header;
    struct bs_index index;
    uint64_t offset; /* of the next byte */
};

static bitsift_status adopt_options(bitsift_set *set, const struct bs_header *header) {
    const struct bs_stored_options *stored = &header->options;
    if (!bitsift_structure_name(stored->structure) || !bitsift_key_kind_name(stored->keys) ||
        !bitsift_funnel_name(stored->funnel) || header->rate_origin & ~BS_RATE_ORIGINS)
        return BITSIFT_ERROR_NEWER;
    bitsift_options given = {.struct_size = sizeof given,
                             .structure = stored->structure,
                             .keys = stored->keys,
                             .funnel = stored->funnel,
                             .flags = stored->flags | header->rate_origin,
                             .growth = stored->growth,
                             .seed = stored->seed,
                             .capacity = stored->capacity,
                             .error_rate = stored->error_rate,
                             .max_bytes = stored->max_bytes,
                             .window = header->window,
                             .window_keys = header->window_keys};
    bitsift_options options;
    BS_REQUIRE(bs_read_options(&given, &options) == BITSIFT_OK);
    bs_set_adopt_options(set, &options);
    return BITSIFT_OK;
}

/* Without runs, the pages of a structure that packs are just one row of bytes. */
static bool is_packed(const struct reading *reading) {
    return reading->set->structure->packing && reading->header.run_count == 0;
}

static bitsift_status read_header(struct reading *reading, uint64_t end) {
    struct bs_decoder *decoder = reading->decoder;
    struct bs_header *header = &reading->header;
    bitsift_set *set = reading->set;
    BS_REQUIRE(end - reading->offset >= sizeof *header);
    BS_TRY(decoder->storage->read(decoder->storage, reading->offset, header, sizeof *header));
    reading->offset += sizeof *header;
    BS_REQUIRE(header->checksum == bs_header_checksum(header, decoder->position.checksum));
    if (decoder->sections == 0 && !decoder->keeps_options)
        BS_TRY(adopt_options(set, header));
    if (decoder->sections == 0)
        BS_TRY(set->structure->create_blank(&set->options, &set->contents));
    struct bs_stored_options expected = bs_store_options(&set->options);
    /* The struct has no padding, and its rate is a copy of the same bits. */
    BS_REQUIRE(memcmp((const uint8_t *)&expected, (const uint8_t *)&header->options,
                      sizeof expected) == 0);
    BS_REQUIRE(header->window == set->options.window &&
               header->window_keys == set->options.window_keys);

    if (set->structure->descriptors)
        BS_REQUIRE(header->descriptor_count <= BS_MAX_REGIONS &&
                   header->descriptor_count >= bs_region_count(set));
    else
        BS_REQUIRE(header->descriptor_count == 0);
    BS_REQUIRE(header->data_bytes <= BITSIFT_MAX_BYTES && header->run_count <= header->page_count);
    if (is_packed(reading))
        BS_REQUIRE(header->page_count == bs_pages_in(header->data_bytes));
    else
        BS_REQUIRE(header->page_count <=
                   header->data_bytes / BS_PAGE_BYTES + header->descriptor_count);
    BS_REQUIRE(header->entry_bytes <=
               BITSIFT_MAX_ALLOWED_BYTES + BITSIFT_MAX_NOTE_BYTES +
                   (BITSIFT_MAX_ALLOWED_KEYS + BITSIFT_MAX_NOTES) * sizeof(uint32_t));
    BS_REQUIRE(bs_section_bytes(header) <= end - decoder->position.end);
    if (!decoder->max_bytes)
        return BITSIFT_OK;
    uint64_t most_data = bs_whole_cache_lines(bs_min(decoder->max_bytes, BITSIFT_MAX_BYTES));
    most_data += (uint64_t)header->descriptor_count * BS_CACHE_LINE_BYTES; /* each is padded */
    if (is_packed(reading))
        most_data *= 2; /* some values take more in a file than in memory, but never that much */
    bool fits = header->data_bytes <= most_data && header->entry_bytes <= decoder->max_bytes;
    return fits ? BITSIFT_OK : BITSIFT_ERROR_TOO_LARGE;
}

/* The runs must rise, and account for exactly the section's data. The set has `whole_regions` so
 * far, and a new one must come whole, as one run. That keeps a small file from asking for much
 * memory. */
static bitsift_status check_runs(const struct reading *reading, const uint64_t *region_bytes,
                                 size_t regions, size_t whole_regions) {
    const struct bs_header *header = &reading->header;
    uint64_t pages = 0, bytes = 0;
    struct bs_run last = {0};
    for (size_t i = 0; i < header->run_count; i++) {
        struct bs_run run = reading->index.runs[i];
        BS_REQUIRE(run.region < regions);
        uint64_t region_pages = bs_pages_in(region_bytes[run.region]);
        BS_REQUIRE(run.pages && run.pages <= region_pages &&
                   run.first_page <= region_pages - run.pages);
        BS_REQUIRE(run.region > last.region ||
                   (run.region == last.region && run.first_page >= last.first_page + last.pages));
        pages += run.pages;
        bytes += bs_bytes_of_pages(region_bytes[run.region], run.first_page, run.pages);
        if (run.region == whole_regions && run.pages == region_pages)
            whole_regions++;
        last = run;
    }
    BS_REQUIRE(pages == header->page_count && bytes == header->data_bytes &&
               whole_regions == regions);
    return BITSIFT_OK;
}

static bitsift_status apply_descriptors(const struct reading *reading) {
    bitsift_set *set = reading->set;
    const struct bs_decoder *decoder = reading->decoder;
    const struct bs_descriptors *descriptors = &reading->index.descriptors;
    struct bs_extent extent = {0};
    BS_REQUIRE(set->structure->descriptors->check(set->contents, descriptors, &extent));
    BS_TRY(check_runs(reading, extent.region_bytes, descriptors->count, bs_region_count(set)));
    if (decoder->max_bytes && extent.memory > decoder->max_bytes)
        return BITSIFT_ERROR_TOO_LARGE;
    struct bs_storage *lasting_storage =
        decoder->page_use == BS_LOAD_PAGES ? NULL : decoder->storage;
    return set->structure->descriptors->apply(set->contents, descriptors, lasting_storage);
}

static bitsift_status apply_entry(const struct reading *reading, uint32_t type, bitsift_key bytes) {
    bitsift_set *set = reading->set;
    if (type == BS_ENTRY_COMPARISON) {
        struct bs_comparison comparison;
        BS_REQUIRE(reading->decoder->position.end == BS_FIRST_SECTION &&
                   bytes.size == sizeof comparison);
        memcpy(&comparison, bytes.data, sizeof comparison);
        BS_REQUIRE(reading->decoder->keeps_options || bs_set_adopt_comparison(set, &comparison));
        return BITSIFT_OK;
    }
    if (type == BS_ENTRY_NOTE) {
        const char *name = bytes.data;
        size_t start = strnlen(name, bytes.size) + 1;
        BS_REQUIRE(reading->header.replaces & BS_REPLACES_NOTES && start < bytes.size);
        return bs_notes_put(&set->notes, name, (bitsift_key){name + start, bytes.size - start});
    }
    BS_REQUIRE(reading->header.replaces & BS_REPLACES_ALLOWLIST);
    return bs_edit_allowlist(set, bytes, type == BS_ENTRY_ALLOWED ? BS_ALLOW : BS_ALLOW_EXCEPTION,
                             BITSIFT_TO_LOOK_UP);
}

static bitsift_status apply_entries(const struct reading *reading) {
    const uint8_t *at = reading->index.entries, *end = at + reading->header.entry_bytes;
    if (reading->header.replaces & BS_REPLACES_ALLOWLIST)
        bs_allowlist_clear(&reading->set->allowlist);
    if (reading->header.replaces & BS_REPLACES_NOTES)
        bs_notes_clear(&reading->set->notes);
    while (at < end) {
        uint32_t head;
        BS_REQUIRE((size_t)(end - at) >= sizeof head);
        memcpy(&head, at, sizeof head);
        bitsift_key bytes = {at + sizeof head, head % (UINT32_C(1) << BS_ENTRY_SIZE_BITS)};
        BS_REQUIRE((size_t)(end - at) - sizeof head >= bytes.size);
        bitsift_status status = apply_entry(reading, head >> BS_ENTRY_SIZE_BITS, bytes);
        if (status == BITSIFT_ERROR_MEMORY)
            return status;
        BS_REQUIRE(status >= 0);
        at += sizeof head + bytes.size;
    }
    return BITSIFT_OK;
}

static bitsift_status apply_pages(struct reading *reading) {
    const struct bs_decoder *decoder = reading->decoder;
    const uint64_t *checksums = reading->index.checksums;
    for (size_t i = 0; i < reading->header.run_count; i++) {
        struct bs_run run = reading->index.runs[i];
        struct bs_region *region = bs_region_of(reading->set, run.region);
        struct bs_stored_pages pages = {
            .storage = decoder->storage,
            .offset = reading->offset,
            .first_page = run.first_page,
            .count = run.pages,
            .checksums = checksums,
            .only_checks = decoder->page_use == BS_CHECK_PAGES,
        };
        BS_TRY(bs_region_restore(region, &pages));
        reading->offset += bs_bytes_of_pages(region->bytes, run.first_page, run.pages);
        checksums += run.pages;
    }
    return BITSIFT_OK;
}

static bitsift_status unpack(struct reading *reading, struct bs_packed_part part, uint64_t bytes,
                             const uint64_t *checksums) {
    const struct bs_decoder *decoder = reading->decoder;
    struct bs_unpacker unpacker = {.storage = decoder->storage,
                                   .offset = reading->offset,
                                   .unread = bytes,
                                   .checksums = checksums};
    part.unpacker = &unpacker;
    part.only_checks = decoder->page_use == BS_CHECK_PAGES;
    part.max_bytes = decoder->max_bytes;
    reading->offset += bytes;
    return reading->set->structure->packing->unpack(reading->set->contents, &part);
}

/* A bitmap of format version 2 was one region, of 2^42 bits. */
static bitsift_status unpack_plain_pages(struct reading *reading) {
    const uint64_t region_bytes = UINT64_C(1) << 39, *checksums = reading->index.checksums;
    BS_TRY(check_runs(reading, &region_bytes, 1, 1));
    for (size_t i = 0; i < reading->header.run_count; i++) {
        struct bs_run run = reading->index.runs[i];
        struct bs_packed_part part = {.is_plain_bits = true, .first_page = run.first_page};
        BS_TRY(unpack(reading, part, run.pages * BS_PAGE_BYTES, checksums));
        checksums += run.pages;
    }
    return BITSIFT_OK;
}

static bitsift_status apply_section(struct reading *reading, void *index) {
    struct bs_header *header = &reading->header;
    BS_TRY(bs_read_checked(reading->decoder->storage, reading->offset, index,
                           bs_index_bytes(header), header->index_checksum));
    reading->offset += bs_index_bytes(header);
    reading->index = bs_index_at(header, index);
    if (reading->set->structure->descriptors)
        BS_TRY(apply_descriptors(reading));
    BS_TRY(apply_entries(reading));
    if (is_packed(reading))
        return unpack(reading, (struct bs_packed_part){0}, header->data_bytes,
                      reading->index.checksums);
    return reading->set->structure->packing ? unpack_plain_pages(reading) : apply_pages(reading);
}

bitsift_status bs_decode(struct bs_decoder *decoder, struct bs_position target, bitsift_set *set) {
    while (decoder->position.end < target.end) {
        struct reading reading = {.decoder = decoder, .set = set, .offset = decoder->position.end};
        BS_TRY(read_header(&reading, target.end));
        void *index = bs_allocate(&set->allocator, bs_index_bytes(&reading.header));
        bitsift_status status = index ? apply_section(&reading, index) : BITSIFT_ERROR_MEMORY;
        bs_release(&set->allocator, index);
        BS_TRY(status);
        decoder->position = (struct bs_position){reading.offset, reading.header.checksum};
        if (decoder->sections++ == 0)
            decoder->whole_bytes = decoder->position.end;
    }
    BS_REQUIRE(decoder->position.end == target.end &&
               decoder->position.checksum == target.checksum);
    const struct bs_descriptor_calls *calls = set->contents ? set->structure->descriptors : NULL;
    if (decoder->page_use == BS_LOAD_PAGES && calls && calls->counts_agree)
        BS_REQUIRE(calls->counts_agree(set->contents));
    return BITSIFT_OK;
}
