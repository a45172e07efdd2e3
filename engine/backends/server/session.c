#include "backends/server/session.h"

#include "backends/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum { MOST_ARGUMENTS = 32 };

/* A draft has an expiry, so even a volatile policy may evict it. */
#define DRAFT_IS_GONE                                                                              \
    "the new set was evicted or deleted before it was whole, so nothing was replaced; if the "     \
    "server is short of memory, raise its maxmemory"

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
        die_of_errno("cannot get random bytes");
    remote->draft = (struct placed_key){.name = resize(NULL, size), .node = remote->key.node};
    /* In a cluster, RENAME needs both names in one slot, so suffixes are tried until one fits. A
     * hash tag would do that at once, but would not match the key patterns of the user's ACL. */
    do {
        snprintf(remote->draft.name, size, "%s:%012llx", remote->key.name, suffix % (1ULL << 48));
        suffix++;
    } while (slot_of(remote->draft.name) != slot_of(remote->key.name));
}

/* An option that has its default is not sent, so a server need know only those in use. */
static bool is_chosen(const bitsift_field *option, const bitsift_options *options) {
    static const bitsift_options defaults = BITSIFT_OPTIONS_INIT;
    return bitsift_get_field(option, options).number != bitsift_get_field(option, &defaults).number;
}

static size_t count_chosen(const bitsift_options *options) {
    size_t count = 0;
    for (size_t i = 0; bitsift_option_field(i); i++)
        count += is_chosen(bitsift_option_field(i), options);
    return count;
}

static bool accepts_eviction(void) {
    const char *given = getenv("BITSIFT_REDIS_EVICTABLE");
    return given && strcmp(given, "1") == 0;
}

static void add_option(struct request *request, const char *name, const char *value) {
    add_argument(request, name, strlen(name));
    add_argument(request, value, strlen(value));
}

void reserve_key(struct remote *remote, struct placed_key *key, const bitsift_options *options,
                 const char *tolerated) {
    begin_request(&remote->request, "BITSIFT.RESERVE", key, 2 * (count_chosen(options) + 1));
    for (size_t i = 0; bitsift_option_field(i); i++) {
        const bitsift_field *option = bitsift_option_field(i);
        if (is_chosen(option, options))
            add_option(&remote->request, option->name, field_as_text(option, options).text);
    }
    add_option(&remote->request, "EVICTABLE", accepts_eviction() ? "1" : "0");
    await_reply(remote, tolerated);
}

/* The rule is RESERVE's, so the smallest set goes first. */
void check_draft_would_stay(struct remote *remote) {
    bitsift_options smallest = BITSIFT_OPTIONS_INIT;
    smallest.capacity = 1;
    reserve_key(remote, &remote->draft, &smallest, NULL);
    ask(remote, NULL, "UNLINK", &remote->draft, NULL);
}

void expire_later(struct remote *remote, struct placed_key *key) {
    ask(remote, NULL, "EXPIRE", key, "86400", NULL);
}

void keep_for_good(struct remote *remote, struct placed_key *key) {
    if (!ask(remote, NULL, "PERSIST", key, NULL)->integer)
        give_up(remote, (struct cause){DRAFT_IS_GONE});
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

const char *explain_reply(struct remote *remote, const struct request *request) {
    char *text = remote->explanation;
    const char *error = request->reply->str;
    bool is_own_key = strcmp(request->key->name, remote->key.name) == 0;
    if ((strstr(error, "unknown command") && remote->target.info.struct_size) ||
        strstr(error, "is an unknown option") || strcmp(error, "ERR syntax error") == 0)
        return MODULE_IS_OLDER;
    if (strstr(error, "unknown command"))
        return "the server does not have bitsift's module; start it with --loadmodule "
               "bitsift-redis.so";
    if (strncmp(error, "NOAUTH", 6) == 0)
        return "the server needs a password, in the address or in BITSIFT_REDIS_PASSWORD";
    if (strncmp(error, REPLY_MAY_EVICT, strlen(REPLY_MAY_EVICT)) == 0) {
        snprintf(text, sizeof remote->explanation,
                 "%s, or accept the risk with BITSIFT_REDIS_EVICTABLE=1", error + strlen("ERR "));
        return text;
    }
    if (remote->draft.name && !is_own_key && strcmp(error, REPLY_NOT_FOUND) == 0)
        return DRAFT_IS_GONE;
    if (is_own_key && strcmp(error, REPLY_NOT_FOUND) == 0)
        return "there is no such set; 'bitsift create' makes one";
    if (is_own_key && strncmp(error, "WRONGTYPE", 9) == 0)
        return "the key holds something other than a bitsift set; if it is RedisBloom's, 'bitsift "
               "copy' takes it over";
    if (!remote->is_sharded || is_own_key)
        return error;
    if (strcmp(error, REPLY_NOT_FOUND) == 0)
        error = "missing; it was deleted or evicted, or the set was replaced";
    snprintf(text, sizeof remote->explanation, "shard %s: %s", request->key->name, error);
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

struct cause cause_of_reply(struct remote *remote) {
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

const redisReply *accept_reply(struct remote *remote, const char *error, const char *tolerated) {
    const redisReply *reply = remote->request.reply;
    if (!reply)
        die_of(ECONNABORTED, "%s: %s", remote->name, error);
    if (reply->type == REDIS_REPLY_ERROR &&
        (!tolerated || strncmp(reply->str, tolerated, strlen(tolerated)) != 0))
        give_up(remote, cause_of_reply(remote));
    return reply;
}

const redisReply *await_reply(struct remote *remote, const char *tolerated) {
    return accept_reply(remote, exchange(remote->cluster, &remote->request, 1), tolerated);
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
