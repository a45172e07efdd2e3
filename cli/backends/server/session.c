#include "backends/server/session.h"

#include "backends/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

enum { MOST_ARGUMENTS = 32 };

const char malformed_reply[] = "the server's reply is not what bitsift's module sends";

struct remote *begin_session(const char *address) {
    struct remote *remote = resize(NULL, sizeof *remote);
    *remote = (struct remote){.name = address, .address = parse_address(address)};
    remote->key.name = remote->address.key;
    remote->cluster = open_cluster(&remote->address);
    return remote;
}

void name_draft(struct remote *remote) {
    unsigned long long suffix;
    size_t size = strlen(remote->key.name) + 32;
    if (getentropy(&suffix, sizeof suffix) < 0)
        die("cannot get random bytes: %s", strerror(errno));
    remote->draft = (struct placed_key){.name = resize(NULL, size), .node = remote->key.node};
    /* In a cluster, RENAME needs both names in one slot, so suffixes are tried until one fits. A
     * hash tag would do that at once, but would not match the key patterns of the user's ACL. */
    do {
        snprintf(remote->draft.name, size, "%s:%012llx", remote->key.name, suffix % (1ULL << 48));
        suffix++;
    } while (slot_of(remote->draft.name) != slot_of(remote->key.name));
}

void expire_later(struct remote *remote, struct placed_key *key) {
    ask(remote, NULL, "EXPIRE", key, "86400", NULL);
}

enum holding find_holding(struct remote *remote) {
    static const char *const types[] = {
        [HOLDS_NOTHING] = "none",
        [HOLDS_SET] = VALUE_TYPE_NAME,
        [HOLDS_REDISBLOOM_FILTER] = "MBbloom--",
        [HOLDS_REDISBLOOM_CUCKOO] = "MBbloomCF",
    };
    const redisReply *reply = ask(remote, ANY_ERROR, "TYPE", &remote->key, NULL);
    if (reply->type != REDIS_REPLY_STATUS)
        return HOLDS_UNKNOWN;
    enum holding holding = HOLDS_NOTHING;
    while (holding < HOLDS_OTHER && strcmp(reply->str, types[holding]) != 0)
        holding++;
    return holding;
}

const char *explain_reply(const struct remote *remote, const struct request *request) {
    static char text[512];
    const char *error = request->reply->str;
    bool is_own_key = strcmp(request->key->name, remote->key.name) == 0;
    if (strstr(error, "unknown command"))
        return "the server does not have bitsift's module; start it with --loadmodule "
               "bitsift-redis.so";
    if (strncmp(error, "NOAUTH", 6) == 0)
        return "the server needs a password, in the address or in BITSIFT_REDIS_PASSWORD";
    if (is_own_key && strcmp(error, REPLY_NOT_FOUND) == 0)
        return "there is no such set; 'bitsift create' makes one";
    if (is_own_key && strncmp(error, "WRONGTYPE", 9) == 0)
        return "the key holds something other than a bitsift set; if it is RedisBloom's, 'bitsift "
               "copy' takes it over";
    if (!remote->is_sharded || is_own_key)
        return error;
    if (strcmp(error, REPLY_NOT_FOUND) == 0)
        error = "missing; it was deleted or evicted, or the set was replaced";
    snprintf(text, sizeof text, "shard %s: %s", request->key->name, error);
    return text;
}

void delete_key(struct remote *remote, struct placed_key *key) {
    begin_request(&remote->request, "UNLINK", key, 0);
    exchange(remote->cluster, &remote->request, 1);
}

void discard_draft(struct remote *remote) {
    if (!remote->draft.name)
        return;
    for (size_t i = 0; i < remote->subset_count; i++)
        delete_key(remote, &remote->subsets[i]);
    delete_key(remote, &remote->draft);
}

struct cause cause_of_reply(const struct remote *remote) {
    struct cause cause;
    snprintf(cause.text, sizeof cause.text, "%s", explain_reply(remote, &remote->request));
    return cause;
}

void give_up(struct remote *remote, struct cause cause) {
    discard_draft(remote);
    die("%s: %s", remote->name, cause.text);
}

/* TYPE is not enough: it does not show an unfinished load, and an ACL may deny it. */
void check_can_replace(struct remote *remote) {
    const redisReply *there = ask(remote, ANY_ERROR, "BITSIFT.INFO", &remote->key, NULL);
    const char *error = there->type == REDIS_REPLY_ERROR ? there->str : "";
    if (strcmp(error, REPLY_NOT_FOUND) == 0)
        return;
    bool is_other = strncmp(error, "WRONGTYPE", 9) == 0;
    if (is_other && !remote->replaces_redisbloom)
        give_up(remote, (struct cause){"the key holds something other than a bitsift set; the set "
                                       "to write needs a name of its own"});
    if (error[0] && !is_other && !(remote->may_replace && strstr(error, "being loaded")))
        give_up(remote, cause_of_reply(remote));
    if (remote->may_replace)
        return;
    discard_draft(remote);
    require_success(BITSIFT_ERROR_EXISTS, remote->name);
}

const redisReply *await_reply(struct remote *remote, const char *tolerated) {
    const char *error = exchange(remote->cluster, &remote->request, 1);
    const redisReply *reply = remote->request.reply;
    if (!reply)
        die("%s: %s", remote->name, error);
    if (reply->type == REDIS_REPLY_ERROR &&
        (!tolerated || strncmp(reply->str, tolerated, strlen(tolerated)) != 0))
        give_up(remote, cause_of_reply(remote));
    return reply;
}

const redisReply *ask(struct remote *remote, const char *tolerated, const char *command,
                      struct placed_key *key, ...) {
    const char *arguments[MOST_ARGUMENTS];
    size_t count = 0;
    va_list list;
    va_start(list, key);
    const char *argument = va_arg(list, const char *);
    while (argument) {
        arguments[count++] = argument;
        argument = va_arg(list, const char *);
    }
    va_end(list);
    begin_request(&remote->request, command, key, count);
    for (size_t i = 0; i < count; i++)
        add_argument(&remote->request, arguments[i], strlen(arguments[i]));
    return await_reply(remote, tolerated);
}

const redisReply *expect(const struct remote *remote, const redisReply *reply, int type) {
    if (!reply || reply->type != type)
        die("%s: %s", remote->name, malformed_reply);
    return reply;
}
