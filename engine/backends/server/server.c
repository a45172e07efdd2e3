/* The backend for a set in a Redis or Valkey server. This file fits remote.h to the interface.
 * Below that, session.c sends one command and cluster.c finds the node that is to get it. */
#include "backends/backend.h"

#include "backends/server/remote.h"
#include "backends/set_options.h"
#include "backends/sizing.h"
#include "backends/status.h"
#include "common/clock.h"
#include "common/memory.h"
#include "records/comments.h"

extern const struct backend server_backend;
static const struct answerer server_answerer;

struct server {
    struct target target;
    struct remote *remote;
};

static struct remote *remote_of(const struct target *target) {
    return ((const struct server *)target)->remote;
}

static void refuse_options_for_files(const char *name, const struct job *job) {
    if (GIVEN(job, SORT))
        die("%s: --sort works only on a file", name);
    if (GIVEN(job, OVERFILL))
        die("%s: --overfill works only on a file", name);
    if (job->state && (GIVEN(job, OUTPUT) || GIVEN(job, DROPPED)))
        die("%s: --output and --dropped need their state in a file, as other runs would have to "
            "wait for this one's end",
            name);
    if (job->state && GIVEN(job, OUTPUT_DIR))
        die("%s: --output-dir needs its state in a file, which also records the outputs that are "
            "finished",
            name);
}

static struct target *make_target(const char *name, struct remote *remote, bitsift_info info) {
    if (info.window && is_time_given())
        warning("%s: a server goes by its own clock, so BITSIFT_TIME has no effect", name);
    struct server *server = allocate_zeroed(sizeof *server);
    /* A commit confirms every claim, so only one batch may be under way. */
    server->target = (struct target){.answerer = &server_answerer,
                                     .backend = &server_backend,
                                     .is_shared = true,
                                     .name = name,
                                     .info = info,
                                     .most_threads = 1,
                                     .patience_seconds = remote_patience(remote)};
    server->remote = remote;
    return &server->target;
}

static struct target *accept_opened(const char *name, const struct job *job,
                                    struct remote *remote) {
    struct set_report found = remote_describe(remote, false);
    /* The shards together are a little larger than what was asked for, so the options are compared
     * as they would come out for that many shards. */
    struct job asked = *job;
    if (found.shards) {
        asked.set = shard_options(asked.set, found.shards);
        asked.set.capacity *= found.shards;
        asked.set.window_keys *= found.shards;
        asked.set.max_bytes *= found.shards;
    }
    check_agreement(name, &asked, &found.info);
    warn_if_overfilled(found.info, name);
    return make_target(name, remote, found.info);
}

static struct target *open_server(const char *name, const struct job *job, enum access access) {
    (void)access;
    refuse_options_for_files(name, job);
    return accept_opened(name, job, remote_open(name, NULL));
}

static struct target *open_or_create(const char *name, const struct job *job,
                                     const struct lists *lists) {
    refuse_options_for_files(name, job);
    if (remote_exists(name))
        return accept_opened(name, job, remote_open(name, NULL));
    bitsift_options options = options_to_create(job, lists, true);
    return accept_opened(name, job, remote_open(name, &options));
}

static struct target *create(const char *name, const struct job *job, const struct lists *lists) {
    refuse_options_for_files(name, job);
    if (job->shards && is_blocklist_kind(job->set.keys))
        die("--shards cannot be used with --keys %s, as a name and its parents would lie in "
            "different shards",
            bitsift_key_kind_name(job->set.keys));
    if (job->shards) {
        bitsift_options each = shard_options(job->set, job->shards);
        require_chosen_rate(&each);
    }
    bitsift_options options = options_to_create(job, lists, true);
    struct remote *remote = remote_create(name, &options, job->shards, GIVEN(job, FORCE));
    return make_target(name, remote, remote_describe(remote, false).info);
}

static bool publish(struct target *target, const struct job *job, const struct heir *heir) {
    (void)job;
    remote_publish(remote_of(target), heir);
    return true;
}

static void commit(struct target *target) {
    remote_confirm(remote_of(target));
}

static void close_server(struct target *target) {
    remote_close(remote_of(target));
}

static bitsift_info describe(struct target *target) {
    return remote_describe(remote_of(target), false).info;
}

static struct set_report measure(struct target *target) {
    return remote_describe(remote_of(target), true);
}

static void list_allowed(struct target *target, enum allowed_by by, key_visitor *visit,
                         void *context) {
    remote_list_allowed(remote_of(target), by, visit, context);
}

static struct buffer get_note(struct target *target, const char *name) {
    return remote_get_note(remote_of(target), name);
}

static void put_note(struct target *target, const char *name, bitsift_key value) {
    remote_put_note(remote_of(target), name, value);
}

static void send_keys(struct target *target, enum remote_verb verb, const struct question *question,
                      struct answers *answers) {
    const struct records *records = question->records;
    size_t first = answers->count;
    struct remote_outcome outcome =
        remote_send_keys(remote_of(target), verb, records->keys + first, question->count - first,
                         answers->values + first);
    answers->count += outcome.answered;
    if (outcome.status == BITSIFT_ERROR_IO)
        fail_at(&answers->failure, place_of_key(records, answers->count), "%s: %s", target->name,
                outcome.message);
    else if (outcome.status != BITSIFT_OK)
        fail_at_key(&answers->failure, records, answers->count, outcome.status, &target->info,
                    target->name);
}

static void send_to_add(struct target *target, enum remote_verb verb,
                        const struct question *question, struct answers *answers) {
    send_keys(target, verb, question, answers);
    /* After a failure, other shards may have taken later keys. Those must be printed now, as a
     * commit would confirm them. The keys that were not taken have NO_ANSWER. */
    answers->count = question->count;
}

static void add(struct target *target, const struct question *question, struct answers *answers) {
    send_to_add(target, REMOTE_ADD, question, answers);
}

static void add_if_new(struct target *target, const struct question *question,
                       struct answers *answers) {
    send_to_add(target, REMOTE_CLAIM, question, answers);
}

static void remove_keys(struct target *target, const struct question *question,
                        struct answers *answers) {
    send_keys(target, REMOTE_REMOVE, question, answers);
}

static void look_up(struct target *target, const struct question *question,
                    struct answers *answers) {
    send_keys(target, REMOTE_CHECK, question, answers);
}

static void explain(struct target *target, bitsift_key key, struct explanation *explanation) {
    remote_explain(remote_of(target), key, explanation);
}

static void allow(struct target *target, const struct question *question, struct answers *answers) {
    send_keys(target, REMOTE_ALLOW, question, answers);
}

static void allow_exception(struct target *target, const struct question *question,
                            struct answers *answers) {
    send_keys(target, REMOTE_ALLOW_EXCEPTION, question, answers);
}

static void unallow(struct target *target, const struct question *question,
                    struct answers *answers) {
    send_keys(target, REMOTE_UNALLOW, question, answers);
}

static bitsift_set *load(const char *name, const struct job *job) {
    (void)job;
    return remote_download(name);
}

static void store(const bitsift_set *set, const char *source, const char *name,
                  const struct job *job) {
    (void)source;
    remote_upload(set, name, GIVEN(job, FORCE));
}

static const struct answerer server_answerer = {.add_if_new = add_if_new, .close = close_server};

const struct backend server_backend = {

    .open = open_server,
    .open_or_create = open_or_create,
    .recall = remote_recall,
    .create = create,
    .publish = publish,
    .commit = commit,

    .describe = describe,
    .measure = measure,
    .list_allowed = list_allowed,
    .get_note = get_note,
    .put_note = put_note,
    .add = add,

    .remove = remove_keys,
    .look_up = look_up,
    .explain = explain,
    .allow = allow,
    .allow_exception = allow_exception,
    .unallow = unallow,
    .load = load,
    .store = store,
    .import_redisbloom = remote_import_redisbloom,
    .get_string = remote_get_string,
    .set_string = remote_set_string,
    .left_after_failure = "the server keeps what it took before that",
};
