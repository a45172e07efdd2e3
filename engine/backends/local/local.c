/* The backend for a set in this process, which a file may keep between runs.
 *
 * Adding is split in two. Hashing needs no turn at the set, so all threads do it at once. Then the
 * hashes go through the library's relay, which lets a batch start while the one before is still in
 * another part of the filter, and still gives the answers of adding them in order. */
#include "backends/backend.h"

#include "backends/features.h"
#include "backends/local/opening.h"
#include "backends/local/saving.h"
#include "backends/status.h"
#include "common/memory.h"
#include "common/threads.h"
#include "input/survey.h"
#include "records/comments.h"

extern const struct backend local_backend;
static const struct answerer local_answerer, text_answerer;

struct local {
    struct target target;
    bitsift_set *set;
    bitsift_relay *relay; /* NULL unless several threads can add hashes */
    unsigned threads;
};

static bitsift_set *set_of(const struct target *target) {
    return ((const struct local *)target)->set;
}

static void free_relay(void *relay) {
    bitsift_relay_free(relay);
}

static struct target *make_target(const char *name, const struct job *job, struct opened_set opened,
                                  bool may_change) {
    struct local *local = allocate_zeroed(sizeof *local);
    local->target = (struct target){
        .answerer = bitsift_compares_texts(&opened.info) ? &text_answerer : &local_answerer,
        .backend = &local_backend,
        .new_file = opened.new_file,
        .name = name,
        .info = opened.info};
    local->set = opened.set;
    local->threads = job->threads;
    bitsift_lend_threads(local->set, run_tasks, &local->threads);
    /* Any batch of a blocklist may have to be added by its keys, which cannot overlap another. */
    if (may_change && local->threads > 1 && !is_blocklist_kind(opened.info.keys))
        require_success(bitsift_relay_create(local->set, &local->relay), "cannot start");
    hold(local->relay, free_relay);
    return &local->target;
}

static struct target *open_local(const char *name, const struct job *job, enum access access) {
    static const uint32_t flags[] = {
        [TO_DESCRIBE] = BITSIFT_SHARED,
        [TO_LOOK_UP] = BITSIFT_THREAD_SAFE, /* one thread may refresh it while others look */
        [TO_LIST] = 0,
        [TO_CHANGE] = BITSIFT_WRITE,
    };
    return make_target(name, job, open_set(name, job, flags[access]), access == TO_CHANGE);
}

static struct target *expecting(struct target *target, const struct lists *lists) {
    bitsift_bitmap *bitmap = bitsift_bitmap_of(set_of(target));
    if (bitmap)
        bitsift_bitmap_expect(bitmap, estimate_keys(lists));
    return target;
}

static struct target *open_or_create(const char *name, const struct job *job,
                                     const struct lists *lists) {
    struct opened_set opened =
        name ? open_or_create_set(name, job, lists) : create_set(job, lists, false);
    return expecting(make_target(name, job, opened, true), lists);
}

static struct target *create(const char *name, const struct job *job, const struct lists *lists) {
    if (job->shards)
        die("%s: --shards needs a redis:// address", name);
    check_can_save(name, GIVEN(job, FORCE));
    return expecting(make_target(name, job, create_set(job, lists, true), true), lists);
}

static bool publish(struct target *target, const struct job *job, const struct heir *heir) {
    return save_set(set_of(target), target->name, GIVEN(job, FORCE), NULL, heir);
}

static void commit(struct target *target) {
    /* A run that has had no keys for long thus gives up the memory of its last burst. */
    tell_time(set_of(target));
    require_success(bitsift_expire(set_of(target)), target->name);
    commit_set(set_of(target), target->name);
}

static struct set_report describe(struct target *target, bool measures) {
    struct set_report report = {.info = describe_set(set_of(target)),
                                .bitmap = bitsift_bitmap_of(set_of(target))};
    if (measures)
        require_success(bitsift_measure(set_of(target), &report.fill, &report.error_rate),
                        target->name);
    return report;
}

static void list_allowed(struct target *target, enum allowed_by by, key_visitor *visit,
                         void *context) {
    __typeof__(bitsift_list_allowed) *list =
        by == BY_USER ? bitsift_list_allowed_by_user : bitsift_list_allowed;
    require_success(list(set_of(target), visit, context), target->name);
}

static struct buffer get_note(struct target *target, const char *name) {
    return note_of(set_of(target), name, target->name);
}

static void put_note(struct target *target, const char *name, bitsift_key value) {
    require_success(bitsift_put_note(set_of(target), name, value.data, value.size), target->name);
}

static void hash(struct target *target, const struct records *records, struct hashes *hashes) {
    size_t done;
    bitsift_status status = bitsift_hash_batch(set_of(target), records->keys, records->key_count,
                                               hashes->values, &done);
    if (!hashes->own)
        hashes->own = hold(allocate_zeroed(sizeof(bool)), release);
    bool *needs_keys = hashes->own;
    *needs_keys = status == BITSIFT_ERROR_UNSUPPORTED;
    if (*needs_keys)
        status = bitsift_vet_batch(set_of(target), BITSIFT_TO_ADD, records->keys,
                                   records->key_count, &done);
    hashes->count = status < 0 ? done : records->key_count;
    if (status < 0)
        fail_at_key(&hashes->failure, records, done, status, &target->info, target->name);
}

/* The relay calls this as soon as the next batch may follow. */
static void hand_over(void *turn) {
    give_up_turn(turn);
}

/* The library's calls for one way of adding. */
struct adder {
    __typeof__(bitsift_relay_add) *relay;
    __typeof__(bitsift_add_hash_batch) *hashes;
    __typeof__(bitsift_add_batch) *keys;
};

static bitsift_status add_hashes(struct local *local, struct adder adder,
                                 const struct question *question, struct answers *answers) {
    size_t first = answers->count, count = question->count - first, done;
    bitsift_hash *hashes = question->hashes + first;
    uint8_t *is_new = answers->values + first;
    bitsift_status status;
    if (question->turn && local->relay)
        status = adder.relay(local->relay, hashes, count, is_new, &done, hand_over, question->turn);
    else
        status = adder.hashes(local->set, hashes, count, is_new, &done);
    answers->count = status < 0 ? first + done : question->count;
    return status;
}

static bitsift_status change_by_keys(struct target *target, __typeof__(bitsift_add_batch) *change,
                                     const struct question *question, struct answers *answers) {
    size_t first = answers->count, done;
    bitsift_status status = change(set_of(target), question->records->keys + first,
                                   question->count - first, answers->values + first, &done);
    answers->count = status < 0 ? first + done : question->count;
    return status;
}

static bitsift_status add_with(struct adder adder, struct target *target,
                               const struct question *question, struct answers *answers) {
    if (target->info.window)
        tell_time(set_of(target));
    const bool *needs_keys = question->own;
    bitsift_status status = *needs_keys
                                ? BITSIFT_ERROR_UNSUPPORTED
                                : add_hashes((struct local *)target, adder, question, answers);
    /* A filter can grow a stage with another seed, even in the middle of a batch. From then on one
     * hash is not enough, and it needs the keys themselves. */
    return status == BITSIFT_ERROR_UNSUPPORTED
               ? change_by_keys(target, adder.keys, question, answers)
               : status;
}

static void look_up(struct target *target, const struct question *question,
                    struct answers *answers) {
    bitsift_status status = BITSIFT_OK;
    /* A pipe can stay open for days, and should be answered from the set as it is now. */
    if (question->chunk->is_live)
        status = bitsift_refresh(set_of(target));
    tell_time(set_of(target));
    size_t first = answers->count;
    if (status >= 0)
        status = bitsift_may_contain_batch(set_of(target), question->records->keys + first,
                                           question->count - first, answers->values + first);
    if (status >= 0) {
        answers->count = question->count;
        return;
    }
    int system_error = system_error_of(status);
    fail_at(&answers->failure, NULL, "%s: %s", target->name, explain_status(status));
    answers->failure.system_error = system_error;
}

static void explain(struct target *target, bitsift_key key, struct explanation *explanation) {
    struct buffer *entry = explanation->entry;
    reserve(entry, BITSIFT_NORMAL_FORM_ROOM(key.size));
    bitsift_status status = bitsift_explain(set_of(target), key.data, key.size, &explanation->cause,
                                            entry->bytes, &entry->size);
    require_success(status, target->name);
    explanation->is_found = status == BITSIFT_YES;
}

static bitsift_status edit_allowlist(struct target *target, __typeof__(bitsift_allow) *edit,
                                     const struct question *question, struct answers *answers) {
    for (; answers->count < question->count; answers->count++) {
        bitsift_key key = question->records->keys[answers->count];
        bitsift_status status = edit(set_of(target), key.data, key.size);
        if (status < 0)
            return status;
        answers->values[answers->count] = status == BITSIFT_YES;
    }
    return BITSIFT_OK;
}

static void fail_unless_changed(struct target *target, bitsift_status status,
                                const struct question *question, struct answers *answers) {
    if (status >= 0)
        return;
    bitsift_info info = describe_set(set_of(target)); /* the message tells how large it has grown */
    fail_at_key(&answers->failure, question->records, answers->count, status, &info, target->name);
}

static void answer(struct target *target, enum verb verb, const struct question *question,
                   struct answers *answers) {
    static const struct adder adders[] = {
        [VERB_ADD] = {bitsift_relay_add, bitsift_add_hash_batch, bitsift_add_batch},
        [VERB_ADD_IF_NEW] = {bitsift_relay_add_if_new, bitsift_add_if_new_hash_batch,
                             bitsift_add_if_new_batch}};
    static __typeof__(bitsift_allow) *const edits[] = {[VERB_ALLOW] = bitsift_allow,
                                                       [VERB_ALLOW_EXCEPTION] =
                                                           bitsift_allow_exception,
                                                       [VERB_UNALLOW] = bitsift_unallow};
    bitsift_status status = BITSIFT_OK;
    if (verb == VERB_LOOK_UP)
        look_up(target, question, answers);
    else if (verb == VERB_ADD || verb == VERB_ADD_IF_NEW)
        status = add_with(adders[verb], target, question, answers);
    else if (verb == VERB_REMOVE)
        status = change_by_keys(target, bitsift_remove_batch, question, answers);
    else
        status = edit_allowlist(target, edits[verb], question, answers);
    fail_unless_changed(target, status, question, answers);
}

static void find_features(struct target *target, const struct records *records,
                          struct hashes *hashes) {
    if (!hashes->own)
        hashes->own = hold_features();
    die_if_out_of_memory(
        bitsift_find_features(&target->info, records->keys, records->key_count, hashes->own) < 0);
    hashes->count = records->key_count;
}

static void answer_texts(struct target *target, enum verb verb, const struct question *question,
                         struct answers *answers) {
    if (verb != VERB_ADD && verb != VERB_ADD_IF_NEW) {
        answer(target, verb, question, answers);
        return;
    }
    struct local *local = (struct local *)target;
    bitsift_text_range texts = {*(bitsift_features **)question->own, answers->count,
                                question->count};
    uint8_t *is_new = answers->values + texts.first;
    size_t done;
    if (target->info.window)
        tell_time(local->set);
    bitsift_status status = question->turn && local->relay
                                ? bitsift_relay_add_features(local->relay, texts, is_new, &done,
                                                             hand_over, question->turn)
                                : bitsift_add_features(local->set, texts, is_new, &done);
    answers->count += done;
    fail_unless_changed(target, status, question, answers);
}

static bitsift_set *load(const char *name, const struct job *job) {
    return open_set(name, job, BITSIFT_SHARED).set;
}

static void store(const bitsift_set *set, const char *source, const char *name,
                  const struct job *job) {
    check_can_save(name, GIVEN(job, FORCE));
    require_success(derive_file(set, name, GIVEN(job, FORCE), NULL, &source, 1), name);
}

static const struct answerer local_answerer = {.hash = hash, .answer = answer};
static const struct answerer text_answerer = {.hash = find_features, .answer = answer_texts};

const struct backend local_backend = {
    .open = open_local,
    .open_or_create = open_or_create,
    .recall = recall_saved_set,
    .create = create,
    .publish = publish,
    .commit = commit,
    .describe = describe,
    .list_allowed = list_allowed,
    .get_note = get_note,
    .put_note = put_note,
    .explain = explain,
    .load = load,
    .store = store,
    .left_after_failure = "left as it was",
};
