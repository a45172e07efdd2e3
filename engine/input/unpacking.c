#include "input/unpacking.h"

#include "common/memory.h"
#include "input/bgzip.h"

#include <errno.h>

struct unpacking {
    struct source source;
    struct source *stored;
    const struct compression *by_name;
    bool is_recognised;
    const struct compression *compression; /* NULL for plain text */

    const struct coder *unpacker;
    void *state;
    struct buffer packed;
    struct flow flow; /* its input is the end of `packed` that is yet to be used */
    bool is_in_member;
    uint64_t zeros; /* since the last member */
    struct bgzip_watch bgzip;
    /* A failure waits here until the text before it has gone out. */
    struct failure failure;
};

static enum read_result read_stored(struct unpacking *unpacking, struct read_request request,
                                    struct buffer *into) {
    request.into = into;
    enum read_result result = unpacking->stored->functions->read(unpacking->stored, &request);
    unpacking->source.bytes_read = unpacking->stored->bytes_read;
    return result;
}

/* ---- Compressed data ---- */

static void fail_as_cut_short(struct unpacking *unpacking, const struct compression *compression) {
    fail_at(&unpacking->failure, NULL, "%s: the %s data is cut short", unpacking->source.name,
            compression->name);
}

static void fail_as_damaged(struct unpacking *unpacking, const struct compression *compression) {
    fail_at(&unpacking->failure, NULL, "%s: the data is damaged, or is not %s",
            unpacking->source.name, compression->name);
}

static void fail_for_dictionary(struct unpacking *unpacking, const char *cause) {
    const char *program = unpacking->compression->name;
    fail_at(&unpacking->failure, NULL,
            "%s: the %s data %s; for that, pipe it through '%s -dc -D DICTIONARY'",
            unpacking->source.name, program, cause, program);
}

static void fail_for_memory(struct unpacking *unpacking) {
    fail_at(&unpacking->failure, NULL, "%s: not enough memory to unpack it",
            unpacking->source.name);
    unpacking->failure.system_error = ENOMEM;
}

static bool is_padding_allowed(const struct unpacking *unpacking, bool is_at_end) {
    enum padding padding = unpacking->compression->padding;
    if (padding == PADDING_IN_FOURS)
        return unpacking->zeros % 4 == 0;
    return unpacking->zeros == 0 || (padding == PADDING_AT_END && is_at_end);
}

static void pass_to_next_member(struct unpacking *unpacking) {
    struct flow *flow = &unpacking->flow;
    for (; flow->in_size && *flow->in == 0; flow->in++, flow->in_size--)
        unpacking->zeros++;
    if (flow->in_size == 0)
        return;
    if (!is_padding_allowed(unpacking, false))
        fail_as_damaged(unpacking, unpacking->compression);
    unpacking->is_in_member = true;
    unpacking->zeros = 0;
}

/* Goes on until the output is full, the input is used up, or something fails. */
static void unpack_at_hand(struct unpacking *unpacking) {
    struct flow *flow = &unpacking->flow;
    while (flow->out_size) {
        if (!unpacking->is_in_member)
            pass_to_next_member(unpacking);
        if (!unpacking->is_in_member || has_failed(&unpacking->failure))
            return;
        const uint8_t *used = flow->in;
        enum step_result result = unpacking->unpacker->step(unpacking->state, flow);
        watch_member(&unpacking->bgzip, used, (size_t)(flow->in - used),
                     result == STEP_ENDS_MEMBER);
        if (result == STEP_ENDS_MEMBER)
            unpacking->is_in_member = false;
        else if (result == STEP_LACKS_DICTIONARY)
            fail_for_dictionary(unpacking, "was packed with a dictionary");
        else if (result == STEP_MEETS_DAMAGE && may_need_dictionary(unpacking->compression))
            fail_for_dictionary(unpacking, "is damaged, or was packed with a dictionary");
        else if (result == STEP_MEETS_DAMAGE)
            fail_as_damaged(unpacking, unpacking->compression);
        else if (result == STEP_LACKS_MEMORY)
            fail_for_memory(unpacking);
        else if (flow->in_size == 0 && flow->out_size)
            return;
    }
}

static enum read_result refill(struct unpacking *unpacking, struct read_request request) {
    request.failure = &unpacking->failure;
    unpacking->packed.size = 0;
    enum read_result result = read_stored(unpacking, request, &unpacking->packed);
    unpacking->flow.in = (const uint8_t *)unpacking->packed.bytes;
    unpacking->flow.in_size = unpacking->packed.size;
    if (result == READ_END && unpacking->is_in_member)
        fail_as_cut_short(unpacking, unpacking->compression);
    else if (result == READ_END && !is_padding_allowed(unpacking, true))
        fail_as_damaged(unpacking, unpacking->compression);
    else if (result == READ_END && unpacking->bgzip.awaits_end_block)
        fail_at(&unpacking->failure, NULL,
                "%s: the bgzip data lacks its end block, so it is cut short; to read what there "
                "is, pipe it through 'gzip -dc'",
                unpacking->source.name);
    return result;
}

static enum read_result read_packed(struct unpacking *unpacking,
                                    const struct read_request *request) {
    struct flow *flow = &unpacking->flow;
    struct buffer *text = request->into;
    reserve(text, text->size + request->size);
    flow->out = (uint8_t *)text->bytes + text->size;
    flow->out_size = request->size;
    enum read_result result = is_stopped(request->stop) ? READ_STOP : READ_BYTES;
    while (result == READ_BYTES && !has_failed(&unpacking->failure)) {
        unpack_at_hand(unpacking);
        /* A pipe may have no more for a long time, and its lines should not wait for that. */
        size_t room_to_leave = unpacking->source.is_live ? request->size - 1 : 0;
        if (flow->out_size <= room_to_leave || has_failed(&unpacking->failure))
            break;
        result = refill(unpacking, *request);
    }
    unpacking->source.bytes_read = unpacking->stored->bytes_read - flow->in_size;
    text->size += request->size - flow->out_size;
    return flow->out_size < request->size ? READ_BYTES : result;
}

/* ---- The first bytes ---- */

static void begin_unpacking(struct unpacking *unpacking) {
    const struct compression *compression = unpacking->compression;
    const struct codec *codec = codec_of(compression);
    if (!codec) {
        fail_at(&unpacking->failure, NULL,
                "%s: %s data needs %s, and this bitsift was built without it; unpack the file, or "
                "pipe it through '%s -dc'",
                unpacking->source.name, compression->name, compression->library, compression->name);
        return;
    }
    unpacking->unpacker = &codec->unpacker;
    unpacking->state = codec->unpacker.open(1);
    unpacking->flow.in = (const uint8_t *)unpacking->packed.bytes;
    unpacking->flow.in_size = unpacking->packed.size;
}

/* Gathers bytes in `packed` until they show what the data is. A line end always does, so a line
 * that is typed never waits for the next. */
static enum read_result recognise(struct unpacking *unpacking, const struct read_request *request) {
    struct buffer *start = &unpacking->packed;
    const struct compression *by_name = unpacking->by_name;
    enum read_result result = READ_BYTES;
    bool may_match = true;
    while (result == READ_BYTES && may_match && !unpacking->compression) {
        result = read_stored(unpacking, *request, start);
        unpacking->compression = compression_by_magic(start->bytes, start->size, &may_match);
    }
    if (result != READ_BYTES && result != READ_END)
        return result;
    unpacking->is_recognised = true;
    if (unpacking->compression)
        begin_unpacking(unpacking);
    else if (by_name && may_match)
        fail_as_cut_short(unpacking, by_name);
    else if (by_name)
        fail_as_damaged(unpacking, by_name);
    return start->size ? READ_BYTES : READ_END;
}

static enum read_result read_any(struct unpacking *unpacking, const struct read_request *request) {
    if (!unpacking->is_recognised) {
        enum read_result result = recognise(unpacking, request);
        if (result != READ_BYTES)
            return result;
    }
    if (has_failed(&unpacking->failure))
        return READ_FAILURE;
    if (unpacking->compression)
        return read_packed(unpacking, request);
    if (unpacking->packed.size == 0)
        return read_stored(unpacking, *request, request->into);
    append(request->into, unpacking->packed.bytes, unpacking->packed.size);
    unpacking->packed.size = 0;
    return READ_BYTES;
}

static enum read_result read_unpacked(struct source *source, const struct read_request *request) {
    struct unpacking *unpacking = (struct unpacking *)source;
    size_t size_before = request->into->size;
    enum read_result result = read_any(unpacking, request);
    if (request->into->size > size_before || !has_failed(&unpacking->failure))
        return result;
    *request->failure = unpacking->failure;
    return READ_FAILURE;
}

static bool lend_plain(struct source *source, const struct loan_request *request,
                       struct loan *loan) {
    struct unpacking *unpacking = (struct unpacking *)source;
    struct source *stored = unpacking->stored;
    if (unpacking->compression || !stored->functions->lend ||
        !stored->functions->lend(stored, request, loan))
        return false;
    source->bytes_read = stored->bytes_read;
    return true;
}

static void close_unpacking(struct source *source) {
    struct unpacking *unpacking = (struct unpacking *)source;
    let_go(unpacking->state);
    unpacking->stored->functions->close(unpacking->stored);
    release(unpacking->packed.bytes);
    release(unpacking);
}

static const struct source_functions functions = {
    .read = read_unpacked,
    .lend = lend_plain,
    .close = close_unpacking,
};

struct source *open_unpacking_source(struct source *stored, const struct compression *by_name) {
    struct unpacking *unpacking = allocate_zeroed(sizeof *unpacking);
    unpacking->source =
        (struct source){.functions = &functions, .name = stored->name, .is_live = stored->is_live};
    unpacking->stored = stored;
    unpacking->by_name = by_name;
    return &unpacking->source;
}
