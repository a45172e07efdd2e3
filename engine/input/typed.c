/* The source of the keys that were typed with -k. */
#include "input/source.h"

#include "common/memory.h"

struct typed {
    struct source source;
    const char *unread;
    size_t size;
};

static enum read_result read_typed(struct source *source, const struct read_request *request) {
    struct typed *typed = (struct typed *)source;
    size_t size = typed->size < request->size ? typed->size : request->size;
    append(request->into, typed->unread, size);
    typed->unread += size;
    typed->size -= size;
    return size ? READ_BYTES : READ_END;
}

static void close_typed(struct source *source) {
    release(source);
}

static const struct source_functions functions = {.read = read_typed, .close = close_typed};

struct source *open_typed_source(const char *text, size_t size, const char *name) {
    struct typed *typed = allocate_zeroed(sizeof *typed);
    typed->source.functions = &functions;
    typed->source.name = name;
    typed->unread = text;
    typed->size = size;
    return &typed->source;
}
