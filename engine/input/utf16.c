#include "input/utf16.h"

#include "common/memory.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

struct utf16 {
    struct source source;
    struct source *stored;
    iconv_t converter;
    struct buffer units; /* those that are yet to be converted */
};

bool starts_with_utf16_mark(const struct buffer *text) {
    return starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff");
}

/* False if it stopped at units that are no UTF-16. */
static bool convert(struct utf16 *utf16, struct buffer *text) {
    struct buffer *units = &utf16->units;
    size_t room = 2 * units->size;
    reserve(text, text->size + room);
    char *in = units->bytes, *out = text->bytes + text->size;
    bool is_valid =
        iconv(utf16->converter, &in, &units->size, &out, &room) != (size_t)-1 || errno == EINVAL;
    text->size = (size_t)(out - text->bytes);
    memmove(units->bytes, in, units->size);
    return is_valid;
}

static enum read_result read_converted(struct source *source, const struct read_request *request) {
    struct utf16 *utf16 = (struct utf16 *)source;
    struct read_request for_units = *request;
    for_units.into = &utf16->units;
    for_units.size = request->size / 2 + 1; /* two bytes can become three */
    size_t size_before = request->into->size;
    for (;;) {
        bool is_valid = convert(utf16, request->into);
        if (request->into->size > size_before)
            return READ_BYTES;
        enum read_result result =
            is_valid ? utf16->stored->functions->read(utf16->stored, &for_units) : READ_END;
        source->bytes_read = utf16->stored->bytes_read;
        if (result == READ_END && utf16->units.size) {
            fail_at(request->failure, NULL, "%s: starts as UTF-16 does, but is %s", source->name,
                    is_valid ? "cut short" : "not valid UTF-16 throughout");
            return READ_FAILURE;
        }
        if (result != READ_BYTES)
            return result;
    }
}

static void close_converter(void *converter) {
    iconv_close(converter);
}

static void close_utf16(struct source *source) {
    struct utf16 *utf16 = (struct utf16 *)source;
    utf16->stored->functions->close(utf16->stored);
    let_go(utf16->converter);
    release(utf16->units.bytes);
    release(utf16);
}

static const struct source_functions functions = {.read = read_converted, .close = close_utf16};

struct source *open_utf16_source(struct source *stored, const struct buffer *start) {
    struct utf16 *utf16 = allocate_zeroed(sizeof *utf16);
    utf16->source = *stored;
    utf16->source.functions = &functions;
    utf16->stored = stored;
    utf16->converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)utf16->converter == -1)
        die_of(errno, "%s: cannot convert from UTF-16: %s", stored->name, strerror(errno));
    hold(utf16->converter, close_converter);
    append(&utf16->units, start->bytes, start->size);
    return &utf16->source;
}
