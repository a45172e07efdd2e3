/* The backend for a set in a Redis or Valkey server. This file opens one as a job asks. Below
 * remote.h, session.c sends one command and cluster.c finds the node that is to get it. */
#include "backends/backend.h"

#include "backends/server/session.h"
#include "backends/set_options.h"
#include "backends/sizing.h"
#include "backends/status.h"
#include "common/clock.h"
#include "common/memory.h"
#include "records/comments.h"

extern const struct backend server_backend;
static const struct answerer server_answerer = {.answer = remote_answer, .close = remote_close};

static void refuse_options_for_files(const char *name, const struct job *job) {
    if (GIVEN(job, OVERLAP))
        die("%s: --overlap works only on a file; a server goes by the one that its set was made "
            "with",
            name);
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

static void refuse_runs_and_paragraphs(const char *name, uint64_t ngram, uint32_t flags) {
    if (ngram || flags & BITSIFT_PARAGRAPHS)
        die("%s: --ngram and --paragraphs fill only a file, as runs that share a set would split "
            "the parts of a text between them; 'bitsift copy' can then move it to a server",
            name);
}

static struct target *make_target(const char *name, struct remote *remote, bitsift_info info) {
    if (info.window && is_time_given())
        warning("%s: a server goes by its own clock, so BITSIFT_TIME has no effect", name);

    /* A commit confirms every claim, so only one batch may be under way. */
    remote->target = (struct target){.answerer = &server_answerer,
                                     .backend = &server_backend,
                                     .is_shared = true,
                                     .name = name,
                                     .info = info,
                                     .most_threads = 1,
                                     .patience_seconds = remote_patience(remote)};
    return &remote->target;
}

static struct target *accept_opened(const char *name, const struct job *job,
                                    struct remote *remote) {
    struct set_report found = remote_describe(&remote->target, false);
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
    refuse_options_for_files(name, job);
    struct target *target = accept_opened(name, job, remote_open(name, NULL));
    if (access == TO_CHANGE)
        refuse_runs_and_paragraphs(name, target->info.ngram, target->info.flags);
    return target;
}

static struct target *open_or_create(const char *name, const struct job *job,
                                     const struct lists *lists) {
    refuse_options_for_files(name, job);
    refuse_runs_and_paragraphs(name, job->set.ngram, job->set.flags);
    if (remote_exists(name))
        return open_server(name, job, TO_CHANGE);
    bitsift_options options = options_to_create(job, lists, true);
    return accept_opened(name, job, remote_open(name, &options));
}

static struct target *create(const char *name, const struct job *job, const struct lists *lists) {
    refuse_options_for_files(name, job);
    refuse_runs_and_paragraphs(name, job->set.ngram, job->set.flags);
    if (job->shards && (job->set.flags & BITSIFT_NEAR || job->set.similarity != 0))
        die("--shards cannot be used with --near, as similar texts would lie in different shards");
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
    return make_target(name, remote, remote->target.info);
}

static bool publish(struct target *target, const struct job *job, const struct heir *heir) {
    (void)job;
    remote_publish(remote_of(target), heir);
    return true;
}

const struct backend server_backend = {
    .open = open_server,
    .open_or_create = open_or_create,
    .recall = remote_recall,
    .create = create,
    .publish = publish,
    .commit = remote_confirm,
    .describe = remote_describe,
    .list_allowed = remote_list_allowed,
    .get_note = remote_get_note,
    .put_note = remote_put_note,
    .explain = remote_explain,
    .load = remote_download,
    .store = remote_upload,
    .import_redisbloom = remote_import_redisbloom,
    .get_string = remote_get_string,
    .set_string = remote_set_string,
    .left_after_failure = "the server keeps what it took before that",
};
