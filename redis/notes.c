/* The commands for a set's notes. */
#include "commands.h"

#include "budget.h"

#include <string.h>

/* Replies with an error and returns NULL unless there is a set, and the name could be a note's. */
static const char *require_note_name(const struct call *call) {
    size_t size;
    const char *name = server.StringPtrLen(call->argv[2], &size);
    if (strlen(name) == size)
        return require_set(call) ? name : NULL;
    reply_error(call, "ERR a note's name cannot hold a NUL");
    return NULL;
}

void own_put_note(struct call *call) {
    const char *name = require_note_name(call);
    if (!name)
        return;
    size_t size;
    const char *value = server.StringPtrLen(call->argv[3], &size);
    bitsift_status status = bitsift_put_note(call->value->set, name, value, size);
    if (status < 0) {
        reply_error(call, error_for(status));
        return;
    }
    if (status == BITSIFT_YES) {
        call->value->changes++;
        server.ReplicateVerbatim(call->context);
    }
    reply_ok(call);
}

void own_get_note(struct call *call) {
    const char *name = require_note_name(call);
    if (!name)
        return;
    size_t size;
    bitsift_get_note(call->value->set, name, NULL, 0, &size);
    char *value = server.Calloc(1, size + 1);
    bitsift_get_note(call->value->set, name, value, size, &size);
    server.ReplyWithStringBuffer(call->context, value, size);
    server.Free(value);
}
