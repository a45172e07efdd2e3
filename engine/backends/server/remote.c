/* Opens, makes, replaces and describes a set in a server.
 *
 * A set is either one key, or several shards. In the second case the address's key holds only the
 * number of shards and the prefix of their names, and each shard is a whole filter under a key of
 * its own. The keys that hold the bits, one or many, are called the subsets here. */
#include "backends/server/claims.h"

#include "backends/status.h"
#include "common/abilities.h"
#include "common/names.h"
#include "common/phrases.h"
#include "records/history.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const redisReply *field(const redisReply *map, const char *label) {
    for (size_t i = 0; i + 1 < map->elements; i += 2)
        if (map->element[i]->str && strcmp(map->element[i]->str, label) == 0)
            return map->element[i + 1];
    return NULL;
}

static uint64_t number_in(const struct remote *remote, const char *label) {
    return (uint64_t)expect(remote, field(remote->request.reply, label), REDIS_REPLY_INTEGER)
        ->integer;
}

static const char *text_in(const struct remote *remote, const char *label) {
    return expect(remote, field(remote->request.reply, label), REDIS_REPLY_STRING)->str;
}

static unsigned choice_in(const struct remote *remote, const char *label, name_function *name_of) {
    const char *word = text_in(remote, label);
    unsigned choice;
    if (!find_name(name_of, word, &choice))
        die("%s: the set has %s %s, from a later version of bitsift; upgrade to use it",
            remote->name, label, quoted_phrase(word, strlen(word)).text);
    return choice;
}

/* With 0 shards, `prefix` is the one key. */
static void name_subsets(struct remote *remote, const char *prefix, size_t shards) {
    size_t size = strlen(prefix) + 24;
    remote->is_sharded = shards > 0;
    remote->subset_count = shards ? shards : 1;
    remote->subsets = resize(NULL, remote->subset_count * sizeof *remote->subsets);
    for (size_t i = 0; i < remote->subset_count; i++) {
        char *name = resize(NULL, size);
        if (remote->is_sharded)
            snprintf(name, size, "%s%zu", prefix, i);
        else
            snprintf(name, size, "%s", prefix);
        remote->subsets[i] = (struct placed_key){.name = name, .node = remote->key.node};
    }
}

/* From the reply to BITSIFT.INFO on the address's key. */
static void learn_subsets(struct remote *remote, const redisReply *info) {
    const redisReply *shards = field(info, "shards");
    if (shards)
        name_subsets(remote, expect(remote, field(info, "shard_prefix"), REDIS_REPLY_STRING)->str,
                     (size_t)shards->integer);
    else
        name_subsets(remote, remote->key.name, 0);
}

static struct phrase digits(uint64_t number) {
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%llu", (unsigned long long)number);
    return phrase;
}

bool remote_exists(const char *address) {
    struct remote *remote = begin_session(address);
    bool exists = ask(remote, NULL, "EXISTS", &remote->key, NULL)->integer;
    remote_close(&remote->target);
    return exists;
}

static void learn_keys(struct remote *remote) {
    remote->target.info = remote_describe(&remote->target, false).info;
    remote->takes_digests = bitsift_takes_digests(&remote->target.info);
}

void learn_set(struct remote *remote) {
    ask(remote, NULL, "BITSIFT.INFO", &remote->key, NULL);
    learn_subsets(remote, remote->request.reply);
    learn_keys(remote);
}

struct remote *remote_open(const char *address, const bitsift_options *options) {
    struct remote *remote = begin_session(address);
    /* Another client may make the set first, which is just as good. */
    if (options)
        reserve_key(remote, &remote->key, options, REPLY_EXISTS);
    learn_set(remote);
    return remote;
}

/* A shard that gets too many keys only grows. But with a window of keys it would forget one early,
 * so that needs the wider margin. */
enum { CAPACITY_MARGIN = 5, WINDOW_MARGIN = 8 };

/* Keys fall on shards at random. This is a shard's share, and so many standard deviations more. */
static uint64_t shard_share(uint64_t keys, size_t shards, double deviations) {
    double mean = (double)keys / (double)shards;
    return (uint64_t)ceil(mean + (shards > 1 ? deviations * sqrt(mean) : 0));
}

bitsift_options shard_options(bitsift_options options, size_t shards) {
    options.window_keys = shard_share(options.window_keys, shards, WINDOW_MARGIN);
    options.capacity = shard_share(options.capacity, shards, CAPACITY_MARGIN);
    bool has_cap = options.max_bytes > 0;
    options.max_bytes /= shards;
    if (has_cap && options.max_bytes == 0)
        options.max_bytes = 1; /* 0 would mean no cap */
    return options;
}

/* The inverse of shard_share: the most keys whose share is no more than `share`. */
static uint64_t keys_for_share(uint64_t share, size_t shards, double deviations) {
    uint64_t keys = 0;
    for (uint64_t step = UINT64_C(1) << 62; step; step /= 2)
        if (shard_share(keys + step, shards, deviations) <= share)
            keys += step;
    return keys;
}

/* Says whether there were any. */
static bool forget_missing_shards(struct remote *remote) {
    size_t count = remote->subset_count, kept = 0;
    for (size_t i = 0; i < count; i++) {
        const redisReply *info =
            ask(remote, REPLY_NOT_FOUND, "BITSIFT.INFO", &remote->subsets[i], NULL);
        if (info->type != REDIS_REPLY_ERROR)
            remote->subsets[kept++] = remote->subsets[i];
    }
    remote->subset_count = kept;
    return kept < count;
}

static struct old_set recall_subsets(struct remote *remote, key_visitor *visit, void *context) {
    struct old_set old = {.shards = remote->is_sharded ? remote->subset_count : 0};
    if (forget_missing_shards(remote))
        old.damage = "shards of the set are missing";
    if (remote->subset_count == 0)
        return old;
    old.info = remote_describe(&remote->target, false).info;
    if (old.shards) {
        /* Without the shards' margins, which each rebuild would otherwise add again. */
        bitsift_info *info = &old.info;
        size_t found = remote->subset_count;
        info->window_keys = keys_for_share(info->window_keys / found, old.shards, WINDOW_MARGIN);
        info->initial_capacity =
            keys_for_share(info->initial_capacity / found, old.shards, CAPACITY_MARGIN);
        info->max_bytes = info->max_bytes / found * old.shards;
    }
    if (visit && old.info.allowed)
        remote_list_allowed(&remote->target, BY_USER, visit, context);
    if (!visit)
        old.history = remote_get_note(&remote->target, HISTORY_NOTE);
    return old;
}

struct old_set remote_recall(const char *address, const struct job *job, key_visitor *visit,
                             void *context) {
    struct remote *remote = begin_session(address);
    struct old_set old = {0};
    remote->may_replace = GIVEN(job, FORCE);
    check_can_replace(remote);
    const redisReply *there = remote->request.reply;
    if (there->type != REDIS_REPLY_ERROR) {
        learn_subsets(remote, there);
        old = recall_subsets(remote, visit, context);
    } else if (strcmp(there->str, REPLY_NOT_FOUND) != 0) {
        old.damage = "the set was never loaded to its end";
    }
    remote_close(&remote->target);
    return old;
}

struct remote *remote_create(const char *address, const bitsift_options *options, size_t shards,
                             bool may_replace) {
    struct remote *remote = begin_session(address);
    remote->may_replace = may_replace;
    check_can_replace(remote);
    name_draft(remote);
    if (shards)
        check_draft_would_stay(remote);
    /* The shards are named after the draft, so no two sets ever have the same ones. A client that
     * still uses a replaced set then finds its shards missing. Otherwise it would go on sharing out
     * keys by the old number of shards. */
    size_t size = strlen(remote->draft.name) + 2;
    char *prefix = resize(NULL, size);
    snprintf(prefix, size, "%s%s", remote->draft.name, shards ? ":" : "");
    name_subsets(remote, prefix, shards);
    bitsift_options each = shards ? shard_options(*options, shards) : *options;
    for (size_t i = 0; i < remote->subset_count; i++) {
        reserve_key(remote, &remote->subsets[i], &each, NULL);
        expire_later(remote, &remote->subsets[i]);
    }
    if (shards) {
        ask(remote, NULL, "BITSIFT.SHARDS", &remote->draft, digits(shards).text, prefix, NULL);
        expire_later(remote, &remote->draft);
    }
    learn_keys(remote);
    return remote;
}

/* Says whether the heir has got the allowlist of what was at the key. */
static bool rename_draft(struct remote *remote, const struct heir *heir) {
    struct request *request = &remote->request;
    bool is_listed = false;
    begin_request(request, remote->may_replace ? "RENAME" : "RENAMENX", &remote->draft, 1);
    add_argument(request, remote->key.name, strlen(remote->key.name));
    const char *error = heir ? send_with_last_list(remote, &remote->key, heir, &is_listed)
                             : exchange(remote->cluster, request, 1);
    if (!accept_reply(remote, error, NULL)->integer && !remote->may_replace) {
        discard_draft(remote);
        require_success(BITSIFT_ERROR_EXISTS, remote->name);
    }
    remote->draft.name = NULL;
    if (!remote->is_sharded)
        name_subsets(remote, remote->key.name, 0);
    return is_listed;
}

/* A client that still has the old shards may change each until it is deleted, and then gets errors.
 * Says whether the heir has got all their allowlists. */
static bool delete_shards(struct remote *remote, struct remote *old, const struct heir *heir) {
    bool are_listed = heir != NULL;
    for (size_t i = 0; i < old->subset_count; i++) {
        if (are_listed) {
            begin_request(&remote->request, "UNLINK", &old->subsets[i], 0);
            send_with_last_list(remote, &old->subsets[i], heir, &are_listed);
        } else {
            delete_key(remote, &old->subsets[i]);
        }
    }
    return are_listed;
}

void remote_publish(struct remote *remote, const struct heir *heir) {
    for (size_t i = 0; remote->is_sharded && i < remote->subset_count; i++)
        keep_for_good(remote, &remote->subsets[i]);
    keep_for_good(remote, &remote->draft);
    check_can_replace(remote);
    struct remote old = {.name = remote->name, .key = remote->key};
    learn_subsets(&old, remote->request.reply);
    bool is_listed = rename_draft(remote, old.is_sharded ? NULL : heir);
    if (old.is_sharded)
        is_listed = delete_shards(remote, &old, heir);
    if (heir && is_listed)
        heir->settle(heir->context);
}

void remote_close(struct target *target) {
    struct remote *remote = remote_of(target);
    close_claims(remote);
    discard_draft(remote);
    close_cluster(remote->cluster);
}

static bitsift_value value_in(const struct remote *remote, const bitsift_field *wanted) {
    switch (wanted->type) {
    case BITSIFT_FIELD_WORD:
        return (bitsift_value){.number = choice_in(remote, wanted->name, wanted->word)};
    case BITSIFT_FIELD_RATE:
        return (bitsift_value){.rate = strtod(text_in(remote, wanted->name), NULL)};
    case BITSIFT_FIELD_SEED:
        return (bitsift_value){.number = strtoull(text_in(remote, wanted->name), NULL, 10)};
    default:
        return (bitsift_value){.number = number_in(remote, wanted->name)};
    }
}

/* The module of 0.2 cuts URLs in its own way, and does not say who chose a rate. */
static void fill_in_for_earlier_module(bitsift_info *info) {
    if (info->keys == BITSIFT_KEYS_URL)
        info->flags |= info->flags & BITSIFT_KEEP_ROUTES ? BITSIFT_ANY_LINE : BITSIFT_DROP_ROUTES;
    if (whole_rate(info) > BITSIFT_DEFAULT_ERROR_RATE)
        info->unchosen_rate = fmin(whole_rate(info), 0.999);
}

/* From the reply to BITSIFT.INFO on one subset. Only the module of 0.1 gives no window. */
static bitsift_info read_info(const struct remote *remote) {
    if (!field(remote->request.reply, "window"))
        die("%s: " MODULE_IS_OLDER, remote->name);
    bitsift_info info = BITSIFT_INFO_INIT;
    for (size_t i = 0; bitsift_info_field(i); i++) {
        const bitsift_field *wanted = bitsift_info_field(i);
        if (!field(remote->request.reply, wanted->name))
            continue;
        if (bitsift_set_field(wanted, &info, value_in(remote, wanted)) < 0)
            die("%s: %s", remote->name, malformed_reply);
    }
    if (!field(remote->request.reply, "unchosen_rate"))
        fill_in_for_earlier_module(&info);
    return info;
}

/* A field that does not add up is the highest of any shard. Most are the same in all. */
static void add_shard(bitsift_info *whole, const bitsift_info *shard) {
    /* These two describe one stage, so both come from the shard that has grown most. */
    const bitsift_info *most_grown = shard->stages >= whole->stages ? shard : whole;
    uint32_t lines = most_grown->lines, hashes = most_grown->hashes;
    for (size_t i = 0; bitsift_info_field(i); i++) {
        const bitsift_field *each = bitsift_info_field(i);
        bitsift_value value = bitsift_get_field(each, whole), more = bitsift_get_field(each, shard);
        if (each->adds_up)
            value.number += more.number;
        else if (each->type == BITSIFT_FIELD_RATE)
            value.rate = fmax(value.rate, more.rate);
        else if (more.number > value.number)
            value = more;
        bitsift_set_field(each, whole, value);
    }
    whole->lines = lines;
    whole->hashes = hashes;
}

struct set_report remote_describe(struct target *target, bool measures) {
    struct remote *remote = remote_of(target);
    struct set_report found = {.info = BITSIFT_INFO_INIT,
                               .shards = remote->is_sharded ? remote->subset_count : 0};
    for (size_t i = 0; i < remote->subset_count; i++) {
        ask(remote, NULL, "BITSIFT.INFO", &remote->subsets[i], measures ? "SAMPLE" : NULL, NULL);
        bitsift_info subset = read_info(remote);
        if (i == 0)
            found.info = subset;
        else
            add_shard(&found.info, &subset);
        /* A key meets one shard, so the rate is the mean of theirs. */
        if (measures) {
            found.is_sampled |= number_in(remote, "sampled") != 0;
            found.fill += strtod(text_in(remote, "fill"), NULL) / (double)remote->subset_count;
            found.error_rate +=
                strtod(text_in(remote, "current_error_rate"), NULL) / (double)remote->subset_count;
        }
    }
    return found;
}

void remote_list_allowed(struct target *target, enum allowed_by by, key_visitor *visit,
                         void *context) {
    struct remote *remote = remote_of(target);
    for (size_t i = 0; i < remote->subset_count; i++) {
        const redisReply *keys = ask(remote, NULL, "BITSIFT.ALLOWED", &remote->subsets[i],
                                     by == BY_USER ? "BYUSER" : NULL, NULL);
        for (size_t k = 0; k < expect(remote, keys, REDIS_REPLY_ARRAY)->elements; k++)
            visit(context, (bitsift_key){keys->element[k]->str, keys->element[k]->len});
    }
}

struct buffer remote_get_note(struct target *target, const char *name) {
    struct remote *remote = remote_of(target);
    const redisReply *reply =
        expect(remote, ask(remote, NULL, "BITSIFT.GETNOTE", &remote->subsets[0], name, NULL),
               REDIS_REPLY_STRING);
    struct buffer value = {0};
    append(&value, reply->str, reply->len);
    return value;
}

void remote_put_note(struct target *target, const char *name, bitsift_key value) {
    struct remote *remote = remote_of(target);
    begin_request(&remote->request, "BITSIFT.PUTNOTE", &remote->subsets[0], 2);
    add_argument(&remote->request, name, strlen(name));
    add_argument(&remote->request, value.data, value.size);
    await_reply(remote, NULL);
}
