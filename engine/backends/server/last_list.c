/* Reads a set's allowlist in the very step that takes the set away, so that no change can come
 * between the two. WATCH would not do, as any add would foil it, and shards lie in several slots.
 */
#include "backends/server/session.h"

#include <string.h>

enum { MULTI, LISTING, ENDING, EXEC, REQUEST_COUNT };

static struct request keyless(const char *wire, struct placed_key *beside) {
    struct request request = {.key = beside};
    append(&request.wire, wire, strlen(wire));
    return request;
}

static bool is_array(const redisReply *reply) {
    return reply && reply->type == REDIS_REPLY_ARRAY;
}

static void take_reply(struct request *request, redisReply **element) {
    redisReply *reply = *element;
    *element = NULL;
    let_go(request->reply);
    request->reply = hold(reply, freeReplyObject);
}

static bool has_not_run(const redisReply *reply) {
    return reply && (reply->type == REDIS_REPLY_ERROR ||
                     (reply->type == REDIS_REPLY_STATUS && strcmp(reply->str, "QUEUED") == 0));
}

const char *send_with_last_list(struct remote *remote, struct placed_key *key,
                                const struct heir *heir, bool *is_listed) {
    struct placed_key *place = remote->request.key; /* all must go over one connection */
    struct request requests[REQUEST_COUNT] = {
        [MULTI] = keyless("*1\r\n$5\r\nMULTI\r\n", place),
        [ENDING] = remote->request,
        [EXEC] = keyless("*1\r\n$4\r\nEXEC\r\n", place),
    };
    begin_request(&requests[LISTING], "BITSIFT.ALLOWED", key, 1);
    add_argument(&requests[LISTING], "BYUSER", strlen("BYUSER"));
    requests[LISTING].key = place;
    const char *error = exchange(remote->cluster, requests, REQUEST_COUNT);

    /* Where an ACL denies MULTI, or the slot has moved, the two have run one after the other. A
     * server that is out of memory queues nothing, but still runs the second alone. */
    redisReply *both = requests[EXEC].reply;
    if (is_array(both) && both->elements == 2) {
        take_reply(&requests[LISTING], &both->element[0]);
        take_reply(&requests[ENDING], &both->element[1]);
    } else if (has_not_run(requests[ENDING].reply)) {
        take_reply(&requests[ENDING], &(redisReply *){NULL});
        if (both)
            error = exchange(remote->cluster, &requests[ENDING], 1);
    }
    const redisReply *keys = requests[LISTING].reply;
    *is_listed = is_array(keys);
    for (size_t i = 0; *is_listed && i < keys->elements; i++)
        heir->visit(heir->context, (bitsift_key){keys->element[i]->str, keys->element[i]->len});
    remote->request = requests[ENDING];
    for (size_t i = 0; i < REQUEST_COUNT; i++)
        if (i != ENDING)
            free_request(&requests[i]);
    return error;
}
