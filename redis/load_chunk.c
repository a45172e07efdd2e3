/* LOADCHUNK. It keeps the chunks of a dump, bitsift's or RedisBloom's, until the last has come. */
#include "chunks.h"

#include "budget.h"

#include <string.h>

enum { REDISBLOOM_CUCKOO_HEADER_BYTES = 38 };

static const char bad_data[] = "ERR received bad data";

/* Each of these returns an error, or NULL. */
static const char *begin_import(struct call *call, const char *bytes, size_t size) {
    uint64_t total;
    bitsift_status status = bitsift_redisbloom_dump_size(bytes, size, &total);
    if (status == BITSIFT_ERROR_UNSUPPORTED)
        return "ERR " REDISBLOOM_LIMITS;
    if (status < 0)
        return bad_data;
    struct upload upload = {.total = total};
    if (!can_afford(total) || !append_piece(&upload, bytes, size))
        return error_for(BITSIFT_ERROR_MEMORY);
    store_value(call, new_value(VALUE_IMPORT));
    call->value->upload = upload;
    return NULL;
}

static const char *begin_upload(struct call *call, const char *bytes, size_t size) {
    struct dump_header header;
    if (size == REDISBLOOM_CUCKOO_HEADER_BYTES)
        return "ERR this is the dump of a cuckoo filter, whose 8-bit fingerprints cannot go into a "
               "table; add the items again";
    if (call->value)
        return bad_data;
    if (size != sizeof header)
        return begin_import(call, bytes, size);
    memcpy(&header, bytes, size);
    if (memcmp(header.magic, dump_header_for(0).magic, sizeof header.magic) != 0 || !header.total)
        return bad_data;
    if (!can_afford(header.total))
        return error_for(BITSIFT_ERROR_MEMORY);
    store_value(call, new_value(VALUE_UPLOAD));
    call->value->upload.total = header.total;
    return NULL;
}

struct unloading {
    struct upload *upload;
    size_t used; /* of the first piece */
};

static ptrdiff_t read_pieces(void *context, void *buffer, size_t size) {
    struct unloading *in = context;
    struct piece *piece = in->upload->first;
    if (!piece)
        return 0;
    size = size < piece->size - in->used ? size : piece->size - in->used;
    memcpy(buffer, piece->bytes + in->used, size);
    if ((in->used += size) == piece->size) {
        drop_first_piece(in->upload);
        in->used = 0;
    }
    return (ptrdiff_t)size;
}

static const char *finish_upload(struct call *call) {
    struct value *value = call->value;
    struct unloading in = {&value->upload, 0};
    bitsift_stream stream = {.read = read_pieces, .context = &in, .length = value->upload.total};
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.allocator = &server_allocator;
    open_budget(call->context, 0); /* the set takes the place of its pieces */
    bitsift_status status = value->kind == VALUE_IMPORT
                                ? bitsift_import_redisbloom(&stream, &options, &value->set)
                                : bitsift_load(&stream, &options, &value->set);
    if (status == BITSIFT_OK && !value->upload.first) {
        value->kind = VALUE_SET;
        value->upload = (struct upload){0};
        return NULL;
    }
    server.DeleteKey(call->key);
    call->value = NULL;
    server.Replicate(call->context, "DEL", "s", call->argv[1]);
    return status == BITSIFT_ERROR_MEMORY || status == BITSIFT_ERROR_NEWER ? error_for(status)
                                                                           : bad_data;
}

static bool comes_next(const struct value *value, long long iterator, size_t size) {
    const struct upload *upload = &value->upload;
    if (value->kind == VALUE_UPLOAD)
        return number_of(iterator) == FIRST_NUMBER + upload->piece_count;
    uint64_t bytes_of_bits = upload->received - upload->first->size;
    return (uint64_t)iterator == redisbloom_iterator(bytes_of_bits + size);
}

static const char *continue_upload(struct call *call, long long iterator, const char *bytes,
                                   size_t size) {
    struct upload *upload = &call->value->upload;
    if (!is_being_loaded(call->value) || iterator <= 0 || size == 0)
        return bad_data;
    if (!comes_next(call->value, iterator, size))
        return "ERR invalid offset - no link found";
    if (size > upload->total - upload->received)
        return "ERR invalid chunk - Too big for current filter";
    if (!append_piece(upload, bytes, size))
        return error_for(BITSIFT_ERROR_MEMORY);
    return upload->received == upload->total ? finish_upload(call) : NULL;
}

void load_chunk(struct call *call) {
    long long iterator;
    size_t size;
    const char *bytes = server.StringPtrLen(call->argv[3], &size);
    if (server.StringToLongLong(call->argv[2], &iterator) != SERVER_OK) {
        reply_error(call, "ERR Second argument must be numeric");
        return;
    }
    if (!call->value && (call->is_other_type || iterator != HEADER_NUMBER)) {
        reply_why_no_set(call);
        return;
    }
    const char *error = iterator == HEADER_NUMBER ? begin_upload(call, bytes, size)
                                                  : continue_upload(call, iterator, bytes, size);
    if (error) {
        reply_error(call, error);
        return;
    }
    /* Not as it came, for BF.* may be another module's where it is read. */
    server.Replicate(call->context, "BITSIFT.LOADCHUNK", "v", call->argv + 1, (size_t)3);
    reply_ok(call);
}
