/* The .bsf format to and from streams and memory. */
#include "formats/bsf.h"

#include "base/stream.h"
#include "structures/options.h"

#include <string.h>

struct stream_sink {
    struct bs_sink sink;
    const bitsift_stream *stream;
};

struct stream_storage {
    struct bs_storage storage;
    const bitsift_stream *stream;
};

static bitsift_status write_to_stream(struct bs_sink *sink, const void *data, size_t size) {
    return bs_stream_write(((struct stream_sink *)sink)->stream, data, size);
}

static bitsift_status read_from_stream(struct bs_storage *storage, uint64_t offset, void *into,
                                       size_t size) {
    (void)offset; /* BS_LOAD_PAGES reads in order */
    return bs_stream_read(((struct stream_storage *)storage)->stream, into, size);
}

bitsift_status bitsift_save(const bitsift_set *set, const bitsift_stream *stream) {
    struct stream_sink out = {{write_to_stream}, stream};
    struct bs_position position = BS_LOG_START;
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = bs_write_section(bs_outline_section(set, true), &out.sink, &position);
    return bs_end(&access, status);
}

bitsift_status bitsift_load(const bitsift_stream *stream, const bitsift_options *given,
                            bitsift_set **set) {
    struct stream_storage in = {{.read = read_from_stream}, stream};
    bitsift_options options;
    struct bs_roots roots;
    *set = NULL;
    BS_TRY(bs_read_options(given, &options));
    BS_TRY(bs_read_roots(&in.storage, &roots));
    if (stream->length && roots.latest.end > stream->length)
        return BITSIFT_ERROR_DAMAGED;
    struct bs_decoder decoder = {.storage = &in.storage,
                                 .page_use = BS_LOAD_PAGES,
                                 .max_bytes = options.max_bytes,
                                 .position = BS_LOG_START};
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(bs_decode(&decoder, roots.latest, *set), set);
}

static uint64_t saved_size(const bitsift_set *set) {
    struct bs_section section = bs_outline_section(set, true);
    return BS_FIRST_SECTION + bs_section_bytes(&section.header);
}

uint64_t bitsift_saved_size(const bitsift_set *set) {
    struct bs_access access;
    bs_begin_read(set, &access);
    uint64_t size = saved_size(set);
    bs_end(&access, BITSIFT_OK);
    return size;
}

/* Keeps the bytes from `start` up to `end` of all that is written to it. */
struct part_sink {
    struct bs_sink sink;
    uint64_t at, start, end;
    char *buffer;
};

static bitsift_status write_to_part(struct bs_sink *sink, const void *data, size_t size) {
    struct part_sink *part = (struct part_sink *)sink;
    uint64_t from = bs_max(part->at, part->start), to = bs_min(part->at + size, part->end);
    if (from < to)
        memcpy(part->buffer + (from - part->start), (const char *)data + (from - part->at),
               to - from);
    part->at += size;
    return BITSIFT_OK;
}

static bitsift_status save_part(const bitsift_set *set, struct part_sink part) {
    struct bs_section section = bs_outline_section(set, true);
    struct bs_position position = BS_LOG_START;
    uint64_t total = BS_FIRST_SECTION + bs_section_bytes(&section.header);
    if (part.end > total || part.start > part.end)
        return BITSIFT_ERROR_ARGUMENT;
    /* The index costs a pass over the whole set, so only the pieces that hold it make it. */
    if (part.start < total - section.header.data_bytes)
        return bs_write_section(section, &part.sink, &position);
    part.at = total - section.header.data_bytes;
    return bs_write_pages(&section, &part.sink);
}

bitsift_status bitsift_save_part(const bitsift_set *set, uint64_t offset, void *buffer,
                                 size_t size) {
    struct part_sink part = {
        .sink = {write_to_part}, .start = offset, .end = offset + size, .buffer = buffer};
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = save_part(set, part);
    return bs_end(&access, status);
}

bitsift_status bitsift_save_memory(const bitsift_set *set, void *buffer, size_t size) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    /* Under the same lock as the saving, or the set could grow in between. */
    struct part_sink whole = {.sink = {write_to_part}, .end = saved_size(set), .buffer = buffer};
    if (status == BITSIFT_OK)
        status = size < whole.end ? BITSIFT_ERROR_ARGUMENT : save_part(set, whole);
    return bs_end(&access, status);
}

bitsift_status bitsift_load_memory(const void *buffer, size_t size, const bitsift_options *options,
                                   bitsift_set **set) {
    bitsift_key unread = {buffer, size};
    bitsift_stream stream = bitsift_memory_stream(&unread);
    return bitsift_load(&stream, options, set);
}
