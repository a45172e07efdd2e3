#include "input/decoder.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

extern const struct decoder gzip_decoder;

static const struct decoder *const decoders[] = {
    &gzip_decoder,
    NULL,
};

const struct decoder *decoder_for(const char *path) {
    size_t size = strlen(path);
    for (size_t i = 0; decoders[i]; i++) {
        size_t suffix_size = strlen(decoders[i]->suffix);
        if (size > suffix_size && strcmp(path + size - suffix_size, decoders[i]->suffix) == 0)
            return decoders[i];
    }
    return NULL;
}

struct decoded {
    struct source source;
    const struct decoder *decoder;
    void *state;
    struct source *packed_source;
    struct buffer packed;
    bitsift_key undecoded; /* the end of `packed` that the decoder has yet to use */
};

static enum read_result read_packed(struct decoded *decoded, struct read_request request) {
    struct source *packed_source = decoded->packed_source;
    decoded->packed.size = 0;
    request.into = &decoded->packed;
    enum read_result result = packed_source->functions->read(packed_source, &request);
    decoded->undecoded = (bitsift_key){decoded->packed.bytes, decoded->packed.size};
    decoded->source.bytes_read = packed_source->bytes_read;
    return result;
}

static enum read_result read_decoded(struct source *source, const struct read_request *request) {
    struct decoded *decoded = (struct decoded *)source;
    const struct decoder *decoder = decoded->decoder;
    struct buffer *text = request->into;
    size_t size_before = text->size;
    reserve(text, size_before + request->size);
    while (decoder->decode(decoded->state, &decoded->undecoded, text, request->size)) {
        if (text->size > size_before)
            return READ_BYTES;
        enum read_result result = read_packed(decoded, *request);
        if (result == READ_END && decoder->needs_more(decoded->state)) {
            fail_at(request->failure, NULL, "%s: the %s data is cut short", source->name,
                    decoder->name);
            return READ_FAILURE;
        }
        if (result != READ_BYTES)
            return result;
    }
    fail_at(request->failure, NULL, "%s: the data is damaged, or is not %s", source->name,
            decoder->name);
    return READ_FAILURE;
}

static void close_decoded(struct source *source) {
    struct decoded *decoded = (struct decoded *)source;
    decoded->decoder->close(decoded->state);
    decoded->packed_source->functions->close(decoded->packed_source);
    free(decoded->packed.bytes);
    free(decoded);
}

static const struct source_functions functions = {.read = read_decoded, .close = close_decoded};

struct source *open_decoded_source(const struct decoder *decoder, struct source *packed) {
    struct decoded *decoded = allocate_zeroed(sizeof *decoded);
    decoded->source.functions = &functions;
    decoded->source.name = packed->name;
    decoded->source.is_live = packed->is_live;
    decoded->decoder = decoder;
    decoded->state = decoder->open();
    decoded->packed_source = packed;
    return &decoded->source;
}
