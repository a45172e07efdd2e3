/* A plain string in a server, which needs no module. Each way it goes in one command, so that
 * nobody sees a half of it. */
#include "backends/server/session.h"

#include <string.h>

struct buffer remote_get_string(const char *address) {
    struct remote *remote = begin_session(address);
    const redisReply *reply = ask(remote, "WRONGTYPE", "GET", &remote->key, NULL);
    if (reply->type == REDIS_REPLY_NIL)
        die("%s: there is no such key", address);
    if (reply->type != REDIS_REPLY_STRING)
        die("%s: the key does not hold a string; for a bitsift set, use 'bitsift copy'", address);
    struct buffer string = {0};
    append(&string, reply->str, reply->len);
    remote_close(&remote->target);
    return string;
}

void remote_set_string(const char *address, bitsift_key string, bool may_replace) {
    struct remote *remote = begin_session(address);
    begin_request(&remote->request, "SET", &remote->key, may_replace ? 1 : 2);
    add_argument(&remote->request, string.data, string.size);
    if (!may_replace)
        add_argument(&remote->request, "NX", strlen("NX"));
    if (await_reply(remote, NULL)->type == REDIS_REPLY_NIL)
        die("%s: already exists; add --force to replace it", address);
    remote_close(&remote->target);
}
