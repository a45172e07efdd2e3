/* SCANDUMP and LOADCHUNK. Iterator 1 carries a header; 2, 3, ... carry the set's saved bytes in
 * order. Above its low bits a dump's iterator holds the value's count of changes. */
#include "commands.h"

#include "budget.h"

#include <string.h>

enum { CHUNK_BYTES = 16 << 20, HEADER_NUMBER = 1, FIRST_NUMBER = 2, NUMBER_BITS = 20 };

enum { REDISBLOOM_CUCKOO_HEADER_BYTES = 38 };

static const char bad_data[] = "ERR received bad data";

static uint64_t number_of(long long iterator) {
    return (uint64_t)iterator % (1 << NUMBER_BITS);
}

/* Returns its size, which is 0 past the end. The caller frees `*bytes`. */
static size_t make_chunk(const bitsift_set *set, uint64_t number, char **bytes) {
    uint64_t total = bitsift_saved_size(set), offset = (number - FIRST_NUMBER) * CHUNK_BYTES;
    uint64_t left = offset < total ? total - offset : 0;
    size_t size = left < CHUNK_BYTES ? left : CHUNK_BYTES;
    *bytes = server.Calloc(1, size + 1);
    if (size)
        bitsift_save_part(set, offset, *bytes, size); /* outside a budget it cannot fail */
    return size;
}

static void emit_chunk(IO *io, String *name, uint64_t number, const void *bytes, size_t size) {
    server.EmitAOF(io, "BITSIFT.LOADCHUNK", "slb", name, (long long)number, bytes, size);
}

void emit_chunks(IO *io, String *name, const struct value *value) {
    struct dump_header header =
        dump_header_for(value->set ? bitsift_saved_size(value->set) : value->upload.total);
    uint64_t number = FIRST_NUMBER;
    emit_chunk(io, name, HEADER_NUMBER, &header, sizeof header);
    for (const struct piece *piece = value->upload.first; piece; piece = piece->next)
        emit_chunk(io, name, number++, piece->bytes, piece->size);
    for (uint64_t sent = 0; value->set && sent < header.total; number++) {
        char *bytes;
        size_t size = make_chunk(value->set, number, &bytes);
        emit_chunk(io, name, number, bytes, size);
        server.Free(bytes);
        sent += size;
    }
}

static void reply_chunk(const struct call *call, uint64_t iterator, const void *bytes,
                        size_t size) {
    server.ReplyWithArray(call->context, 2);
    server.ReplyWithLongLong(call->context, size ? (long long)iterator : 0);
    server.ReplyWithStringBuffer(call->context, bytes, size);
}

void scan_dump(struct call *call) {
    long long iterator;
    if (!require_set(call))
        return;
    const struct value *value = call->value;
    if (server.StringToLongLong(call->argv[2], &iterator) != SERVER_OK) {
        reply_error(call, "Second argument must be numeric");
    } else if (iterator == 0) {
        struct dump_header header = dump_header_for(bitsift_saved_size(value->set));
        reply_chunk(call, HEADER_NUMBER, &header, sizeof header);
    } else if (iterator < 0 || number_of(iterator) == 0) {
        reply_chunk(call, 0, "", 0);
    } else {
        char *bytes;
        uint64_t number = number_of(iterator) + 1;
        size_t size = make_chunk(value->set, number, &bytes);
        if (size && number > FIRST_NUMBER && (uint64_t)iterator >> NUMBER_BITS != value->changes)
            reply_error(call, "ERR the filter changed during the dump; pause its writers, or COPY "
                              "it and dump the copy");
        else
            reply_chunk(call, (uint64_t)value->changes << NUMBER_BITS | number, bytes, size);
        server.Free(bytes);
    }
}

/* 20 bytes, with the number of sub-filters at offset 8, and 53 for each of those. */
static bool is_redisbloom_header(const char *bytes, size_t size) {
    uint32_t filters = 0;
    if (size > 20)
        memcpy(&filters, bytes + 8, sizeof filters);
    return filters && size == 20 + 53 * (size_t)filters;
}

/* Each of these returns an error, or NULL. */
static const char *begin_upload(struct call *call, const char *bytes, size_t size) {
    struct dump_header header;
    if (is_redisbloom_header(bytes, size))
        return "ERR this is a RedisBloom dump; its hash differs from bitsift's and a Bloom filter "
               "cannot be rehashed, so add the items again";
    if (size == REDISBLOOM_CUCKOO_HEADER_BYTES)
        return "ERR this is a RedisBloom dump; its 8-bit fingerprints cannot go into a table, so "
               "add the items again";
    if (call->value || size != sizeof header)
        return bad_data;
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
    bitsift_status status = bitsift_load(&stream, &options, &value->set);
    if (status == BITSIFT_OK && !value->upload.first) {
        value->kind = VALUE_SET;
        value->upload = (struct upload){0};
        return NULL;
    }
    server.DeleteKey(call->key);
    server.Replicate(call->context, "DEL", "s", call->argv[1]);
    return status == BITSIFT_ERROR_MEMORY || status == BITSIFT_ERROR_NEWER ? error_for(status)
                                                                           : bad_data;
}

static const char *continue_upload(struct call *call, long long iterator, const char *bytes,
                                   size_t size) {
    struct upload *upload = &call->value->upload;
    if (call->value->kind != VALUE_UPLOAD || iterator <= 0 || size == 0)
        return bad_data;
    if (number_of(iterator) != FIRST_NUMBER + upload->piece_count)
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
