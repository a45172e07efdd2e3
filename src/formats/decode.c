/* Records into a set. A checksum shows that bytes are as written, not that a friend wrote them, so
 * every size is checked against the data before anything is allocated for it. */
#include "formats/native.h"

#include "base/options.h"
#include "base/status.h"
#include "bitmap/pages.h"

#include <string.h>

#define REQUIRE(condition) BS_TRY((condition) ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED)

struct reading {
    struct bs_decoder *decoder;
    bitsift_set *set;
    struct bs_header header;
    struct bs_index index;
    uint64_t offset; /* of the next byte */
};

static bitsift_status read_next(struct reading *reading, void *into, size_t size) {
    struct bs_page_source *source = reading->decoder->source;
    reading->offset += size;
    return source->read(source, reading->offset - size, into, size);
}

static bitsift_status adopt_options(bitsift_set *set, const struct bs_stored_options *stored) {
    if (!bitsift_structure_name(stored->structure) || !bitsift_key_kind_name(stored->keys) ||
        !bitsift_funnel_name(stored->funnel) || stored->flags & ~BS_SAVED_FLAGS)
        return BITSIFT_ERROR_NEWER;
    bitsift_options given = {.struct_size = sizeof given,
                             .structure = stored->structure,
                             .keys = stored->keys,
                             .funnel = stored->funnel,
                             .flags = stored->flags,
                             .growth = stored->growth,
                             .seed = stored->seed,
                             .capacity = stored->capacity,
                             .error_rate = stored->error_rate,
                             .max_bytes = stored->max_bytes};
    bitsift_options options;
    REQUIRE(bs_read_options(&given, &options) == BITSIFT_OK);
    REQUIRE(options.structure == BITSIFT_BITMAP || (options.capacity && options.error_rate > 0));
    REQUIRE(options.structure != BITSIFT_CLASSIC || options.flags & BITSIFT_NO_GROW);
    return bs_set_adopt_options(set, &options);
}

static bitsift_status read_header(struct reading *reading, uint64_t end) {
    struct bs_decoder *decoder = reading->decoder;
    struct bs_header *header = &reading->header;
    bitsift_set *set = reading->set;
    REQUIRE(end - reading->offset >= sizeof *header);
    BS_TRY(read_next(reading, header, sizeof *header));
    REQUIRE(header->checksum == bs_header_checksum(header, decoder->position.checksum));
    if (decoder->records == 0)
        BS_TRY(adopt_options(set, &header->options));
    struct bs_stored_options expected = bs_store_options(&set->options);
    /* The struct has no padding, and its rate is a copy of the same bits. */
    REQUIRE(memcmp((const uint8_t *)&expected, (const uint8_t *)&header->options,
                   sizeof expected) == 0);

    size_t most_stages = set->bitmap                                 ? 0
                         : set->options.structure == BITSIFT_CLASSIC ? 1
                                                                     : BS_MAX_STAGES;
    REQUIRE(header->stage_count <= most_stages && header->stage_count >= set->filter.stage_count &&
            (header->stage_count || set->bitmap));
    REQUIRE(header->data_bytes <= BITSIFT_MAX_BYTES && header->run_count <= header->page_count &&
            header->page_count <= header->data_bytes / BS_PAGE_BYTES + header->stage_count);
    REQUIRE(header->allowlist_bytes <=
            BITSIFT_MAX_ALLOWED_BYTES + BITSIFT_MAX_ALLOWED_KEYS * sizeof(uint32_t));
    REQUIRE(bs_record_bytes(header) <= end - decoder->position.end);
    bool fits =
        !decoder->max_bytes ||
        (header->data_bytes <= bs_whole_lines(bs_min(decoder->max_bytes, BITSIFT_MAX_BYTES)) &&
         header->allowlist_bytes <= decoder->max_bytes);
    return fits ? BITSIFT_OK : BITSIFT_ERROR_TOO_LARGE;
}

static bitsift_status read_shape(const struct bs_stored_stage *stored,
                                 const bitsift_options *options, struct bs_shape *shape) {
    REQUIRE(stored->bytes && stored->bytes <= BITSIFT_MAX_BYTES && stored->bytes % 8 == 0);
    REQUIRE(stored->capacity && stored->capacity <= BS_MAX_COUNT && stored->count <= BS_MAX_COUNT);
    REQUIRE(stored->error_rate >= 0 && stored->error_rate <= 1);
    *shape = (struct bs_shape){.bytes = stored->bytes,
                               .geometry = {.segments = stored->segments, .lanes = stored->lanes},
                               .hashes = stored->hashes,
                               .has_32_bit_indexes = stored->flags & BS_STAGE_32_BIT_INDEXES,
                               .capacity = stored->capacity,
                               .error_rate = stored->error_rate,
                               .seed = options->seed};
    if (options->structure == BITSIFT_CLASSIC) {
        REQUIRE(!stored->segments && !stored->lanes && !(stored->flags & ~BS_STAGE_32_BIT_INDEXES));
        REQUIRE(stored->hashes && stored->hashes <= BITSIFT_MAX_HASHES);
        return BITSIFT_OK;
    }
    REQUIRE(!stored->hashes && !(stored->flags & ~(BS_STAGE_SPREADS | BS_STAGE_OTHER_SEED)));
    if (stored->flags & BS_STAGE_OTHER_SEED) {
        REQUIRE(bs_may_mix_seeds(options));
        shape->seed = bs_other_seed(options->seed);
    }
    if (stored->flags & BS_STAGE_SPREADS)
        shape->geometry.salt = bs_salt_of(shape->seed);
    REQUIRE(stored->segments && stored->segments <= BS_MAX_SEGMENTS);
    REQUIRE(stored->lanes && stored->lanes <= BS_LINE_WORDS);
    REQUIRE(stored->bytes / stored->segments % BS_LINE_BYTES == 0 &&
            stored->bytes % stored->segments == 0);
    shape->geometry.segment_lines = stored->bytes / stored->segments / BS_LINE_BYTES;
    return BITSIFT_OK;
}

/* The runs must rise, account for exactly the record's data, and hold each new stage whole. */
static bitsift_status check_runs(const struct reading *reading) {
    const struct bs_header *header = &reading->header;
    const bitsift_set *set = reading->set;
    uint64_t pages = 0, bytes = 0, whole_stages = set->filter.stage_count;
    struct bs_run last = {0};
    for (size_t i = 0; i < header->run_count; i++) {
        struct bs_run run = reading->index.runs[i];
        REQUIRE(run.stage < bs_max(header->stage_count, 1));
        uint64_t stage_bytes = set->bitmap ? BS_BITMAP_END / 8
                                           : bs_whole_lines(reading->index.stages[run.stage].bytes);
        uint64_t stage_pages = bs_divide_up(stage_bytes, BS_PAGE_BYTES);
        REQUIRE(run.pages && run.pages <= stage_pages && run.first_page <= stage_pages - run.pages);
        REQUIRE(run.stage > last.stage ||
                (run.stage == last.stage && run.first_page >= last.first_page + last.pages));
        pages += run.pages;
        bytes += bs_min(run.pages * BS_PAGE_BYTES, stage_bytes - run.first_page * BS_PAGE_BYTES);
        whole_stages += !set->bitmap && run.stage == whole_stages && run.pages == stage_pages;
        last = run;
    }
    REQUIRE(pages == header->page_count && bytes == header->data_bytes &&
            whole_stages == header->stage_count);
    return BITSIFT_OK;
}

static bitsift_status apply_stages(const struct reading *reading) {
    struct bs_filter *filter = &reading->set->filter;
    const struct bs_decoder *decoder = reading->decoder;
    struct bs_shape shapes[BS_MAX_STAGES];
    uint64_t bytes = 0;
    for (size_t i = 0; i < reading->header.stage_count; i++) {
        BS_TRY(read_shape(&reading->index.stages[i], filter->options, &shapes[i]));
        REQUIRE(i >= filter->stage_count || bs_same_layout(&shapes[i], &filter->stages[i].shape));
        bytes += shapes[i].bytes;
    }
    /* The short ways through a filter of one stage take the set's seed. */
    REQUIRE(reading->header.stage_count != 1 || shapes[0].seed == filter->options->seed);
    int64_t excess = reading->header.count_excess;
    REQUIRE(excess >= -BS_MAX_COUNT && excess <= BS_MAX_COUNT);
    filter->estimate = (struct bs_estimate){reading->header.is_count_estimated, excess};
    BS_TRY(check_runs(reading));
    if (decoder->max_bytes && bytes > decoder->max_bytes)
        return BITSIFT_ERROR_TOO_LARGE;
    for (size_t i = 0; i < reading->header.stage_count; i++) {
        if (i == filter->stage_count)
            BS_TRY(bs_filter_append(filter, &shapes[i],
                                    decoder->page_use == BS_LOAD_PAGES ? NULL : decoder->source));
        filter->stages[i].shape = shapes[i];
        filter->stages[i].count = reading->index.stages[i].count;
    }
    return BITSIFT_OK;
}

static bitsift_status apply_allowlist(const struct reading *reading) {
    const uint8_t *at = reading->index.allowlist, *end = at + reading->header.allowlist_bytes;
    if (reading->header.has_allowlist)
        bs_allowlist_clear(&reading->set->allowlist);
    while (at < end) {
        uint32_t size;
        REQUIRE(reading->header.has_allowlist && (size_t)(end - at) >= sizeof size);
        memcpy(&size, at, sizeof size);
        at += sizeof size;
        REQUIRE((size_t)(end - at) >= size);
        bitsift_status status = bs_edit_allowlist(reading->set, (bitsift_key){at, size}, true);
        BS_TRY(status < 0 && status != BITSIFT_ERROR_MEMORY ? BITSIFT_ERROR_DAMAGED : status);
        at += size;
    }
    return BITSIFT_OK;
}

static bitsift_status read_page(struct reading *reading, void *into, size_t size,
                                uint64_t checksum) {
    BS_TRY(read_next(reading, into, size));
    REQUIRE(bs_kernel()->checksum(into, size, 0) == checksum);
    return BITSIFT_OK;
}

/* The default cap depends on the machine, and must not shut out a bitmap that memory can hold. */
static bitsift_status open_stored_page(bitsift_set *set, uint64_t page, uint64_t **words) {
    bitsift_status status = bs_open_page(set->bitmap, page, words);
    if (status != BITSIFT_ERROR_TOO_LARGE || set->options.max_bytes)
        return status;
    set->bitmap->max_bytes = bitsift_usable_memory();
    return bs_open_page(set->bitmap, page, words);
}

static bitsift_status apply_bitmap_page(struct reading *reading, uint64_t page, uint64_t checksum) {
    uint64_t unwanted[BS_PAGE_WORDS], *words = unwanted, max_bytes = reading->decoder->max_bytes;
    bitsift_bitmap *bitmap = reading->set->bitmap;
    if (reading->decoder->page_use != BS_CHECK_PAGES)
        BS_TRY(open_stored_page(reading->set, page, &words));
    BS_TRY(read_page(reading, words, BS_PAGE_BYTES, checksum));
    REQUIRE(!bs_is_zero(words, BS_PAGE_BYTES));
    return max_bytes && bitsift_bitmap_bytes(bitmap) > max_bytes ? BITSIFT_ERROR_TOO_LARGE
                                                                 : BITSIFT_OK;
}

static bitsift_status apply_filter_run(struct reading *reading, struct bs_run run,
                                       const uint64_t *checksums) {
    struct bs_bits *bits = &reading->set->filter.stages[run.stage].bits;
    bool must_check = reading->decoder->page_use == BS_CHECK_PAGES;
    if (!bits->words) {
        memcpy(bits->checksums + run.first_page, checksums, run.pages * sizeof *checksums);
        bits->home_offset = bits->home_offset ? bits->home_offset : reading->offset;
    }
    if (bits->home_offset == reading->offset && !must_check) {
        reading->offset += bits->bytes; /* a new stage, which check_runs found whole */
        return BITSIFT_OK;
    }
    for (uint64_t page = run.first_page; page < run.first_page + run.pages; page++, checksums++) {
        uint64_t unwanted[BS_PAGE_WORDS], *words = must_check ? unwanted : bs_bits_page(bits, page);
        if (!bits->words)
            bits->moved_to[page] = reading->offset;
        if (words)
            BS_TRY(read_page(reading, words, bs_bits_page_size(bits, page), *checksums));
        else
            reading->offset += bs_bits_page_size(bits, page);
    }
    return BITSIFT_OK;
}

static bitsift_status apply_record(struct reading *reading, void *index) {
    const struct bs_header *header = &reading->header;
    BS_TRY(read_page(reading, index, bs_index_bytes(header), header->index_checksum));
    reading->index = bs_index_at(header, index);
    BS_TRY(apply_stages(reading));
    BS_TRY(apply_allowlist(reading));
    const uint64_t *checksums = reading->index.checksums;
    for (size_t i = 0; i < header->run_count; i++) {
        struct bs_run run = reading->index.runs[i];
        if (!reading->set->bitmap)
            BS_TRY(apply_filter_run(reading, run, checksums));
        for (uint64_t page = 0; reading->set->bitmap && page < run.pages; page++)
            BS_TRY(apply_bitmap_page(reading, run.first_page + page, checksums[page]));
        checksums += run.pages;
    }
    return BITSIFT_OK;
}

bitsift_status bs_decode(struct bs_decoder *decoder, struct bs_position target, bitsift_set *set) {
    while (decoder->position.end < target.end) {
        struct reading reading = {.decoder = decoder, .set = set, .offset = decoder->position.end};
        BS_TRY(read_header(&reading, target.end));
        void *index = bs_allocate(&set->allocator, bs_index_bytes(&reading.header));
        bitsift_status status = index ? apply_record(&reading, index) : BITSIFT_ERROR_MEMORY;
        bs_release(&set->allocator, index);
        BS_TRY(status);
        decoder->position = (struct bs_position){reading.offset, reading.header.checksum};
        decoder->records++;
    }
    REQUIRE(decoder->position.end == target.end && decoder->position.checksum == target.checksum);
    return BITSIFT_OK;
}
