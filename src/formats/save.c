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

uint64_t bitsift_saved_size(const bitsift_set *set) {
    struct bs_access access;
    bs_begin_read(set, &access);
    struct bs_record record = bs_outline_record(set, true);
    bs_end(&access, BITSIFT_OK);
    return BS_FIRST_RECORD + bs_record_bytes(&record.header);
}

struct span {
    char *at;
    size_t left;
};

static ptrdiff_t move_past(struct span *span, size_t size) {
    span->at += size;
    span->left -= size;
    return (ptrdiff_t)size;
}

static ptrdiff_t read_from_memory(void *context, void *buffer, size_t size) {
    struct span *span = context;
    if (!span->left)
        return 0;
    memcpy(buffer, span->at, bs_min(size, span->left));
    return move_past(span, bs_min(size, span->left));
}

static ptrdiff_t write_to_memory(void *context, const void *buffer, size_t size) {
    struct span *span = context;
    if (size > span->left)
        return -1;
    memcpy(span->at, buffer, size);
    return move_past(span, size);
}

bitsift_status bitsift_save_memory(const bitsift_set *set, void *buffer, size_t size) {
    struct span span = {buffer, size};
    if (size < bitsift_saved_size(set))
        return BITSIFT_ERROR_ARGUMENT;
    return bitsift_save(set, &(bitsift_stream){.write = write_to_memory, .context = &span});
}

bitsift_status bitsift_load_memory(const void *buffer, size_t size, const bitsift_options *options,
                                   bitsift_set **set) {
    struct span span = {(char *)buffer, size};
    bitsift_stream stream = {.read = read_from_memory, .context = &span, .length = size};
    return bitsift_load(&stream, options, set);
}
