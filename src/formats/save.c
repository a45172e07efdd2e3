/* The native format to and from streams and memory. */
#include "formats/native.h"

#include "base/options.h"
#include "base/status.h"
#include "formats/stream.h"

#include <string.h>

struct stream_sink {
    struct bs_sink sink;
    const bitsift_stream *stream;
};

struct stream_source {
    struct bs_page_source source;
    const bitsift_stream *stream;
};

static bitsift_status write_to_stream(struct bs_sink *sink, const void *data, size_t size) {
    return bs_stream_write(((struct stream_sink *)sink)->stream, data, size);
}

static bitsift_status read_from_stream(struct bs_page_source *source, uint64_t offset, void *into,
                                       size_t size) {
    (void)offset; /* BS_LOAD_PAGES reads in order */
    return bs_stream_read(((struct stream_source *)source)->stream, into, size);
}

bitsift_status bitsift_save(const bitsift_set *set, const bitsift_stream *stream) {
    struct stream_sink out = {{write_to_stream}, stream};
    struct bs_position position = BS_LOG_START;
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = bs_write_record(bs_outline_record(set, true), &out.sink, &position);
    return bs_end(&access, status);
}

bitsift_status bitsift_load(const bitsift_stream *stream, const bitsift_options *given,
                            bitsift_set **set) {
    struct stream_source in = {{.read = read_from_stream}, stream};
    bitsift_options options;
    struct bs_roots roots;
    *set = NULL;
    BS_TRY(bs_read_options(given, &options));
    BS_TRY(bs_read_roots(&in.source, &roots));
    if (stream->length && roots.latest.end > stream->length)
        return BITSIFT_ERROR_DAMAGED;
    struct bs_decoder decoder = {&in.source, BS_LOAD_PAGES, options.max_bytes, BS_LOG_START, 0};
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(bs_decode(&decoder, roots.latest, *set), set);
}

static uint64_t saved_size(const bitsift_set *set) {
    struct bs_record record = bs_outline_record(set, true);
    return BS_FIRST_RECORD + bs_record_bytes(&record.header);
}

uint64_t bitsift_saved_size(const bitsift_set *set) {
    struct bs_access access;
    bs_begin_read(set, &access);
    uint64_t size = saved_size(set);
    bs_end(&access, BITSIFT_OK);
    return size;
}

/* Keeps the bytes from `start` up to `end` of all that is written to it. */
struct window_sink {
    struct bs_sink sink;
    uint64_t at, start, end;
    char *buffer;
};

static bitsift_status write_to_window(struct bs_sink *sink, const void *data, size_t size) {
    struct window_sink *window = (struct window_sink *)sink;
    uint64_t from = bs_max(window->at, window->start), to = bs_min(window->at + size, window->end);
    if (from < to)
        memcpy(window->buffer + (from - window->start), (const char *)data + (from - window->at),
               to - from);
    window->at += size;
    return BITSIFT_OK;
}

static bitsift_status save_part(const bitsift_set *set, struct window_sink window) {
    struct bs_record record = bs_outline_record(set, true);
    struct bs_position position = BS_LOG_START;
    uint64_t total = BS_FIRST_RECORD + bs_record_bytes(&record.header);
    if (window.end > total || window.start > window.end)
        return BITSIFT_ERROR_ARGUMENT;
    /* The index costs a pass over the whole set, so only the pieces that hold it make it. */
    if (window.start < total - record.header.data_bytes)
        return bs_write_record(record, &window.sink, &position);
    window.at = total - record.header.data_bytes;
    return bs_write_pages(&record, &window.sink);
}

bitsift_status bitsift_save_part(const bitsift_set *set, uint64_t offset, void *buffer,
                                 size_t size) {
    struct window_sink window = {{write_to_window}, 0, offset, offset + size, buffer};
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    return bs_end(&access, status < 0 ? status : save_part(set, window));
}

bitsift_status bitsift_save_memory(const bitsift_set *set, void *buffer, size_t size) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    /* Under the same lock as the saving, or the set could grow in between. */
    struct window_sink whole = {{write_to_window}, 0, 0, saved_size(set), buffer};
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
