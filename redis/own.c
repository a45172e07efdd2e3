/* The BITSIFT commands but INFO and those for notes. None takes a missing key for an empty filter.
 *
 * BITSIFT.SHARDS key count prefix makes the key that tells clients where a set's shards are. */
#include "commands.h"

#include "budget.h"
#include "eviction.h"
#include "guarded.h"
#include "statistics.h"

#include <stdio.h>

/* Only 0.1 sent replicas and the AOF a plain RESERVE, ADD or MERGE. */
static enum rules rules_of_plain_command(const struct call *call) {
    return is_replayed(call) ? RULES_OF_0_1 : RULES_OF_TODAY;
}

static void reply_why_refused(const struct call *call, const bitsift_options *options) {
    bitsift_refusal refusal = bitsift_check_options(options);
    char error[256];
    snprintf(error, sizeof error, "%s: %s %s", error_for(BITSIFT_ERROR_ARGUMENT), refusal.option,
             refusal.text);
    reply_error(call, error);
}

/* Replies with an error and returns false if the set would have a rate that nobody chose. */
static bool require_chosen_rate(const struct call *call, const bitsift_options *options) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    if (bitsift_plan(options, &plan) < 0 || plan.unchosen_rate == 0)
        return true;
    char error[200];
    snprintf(error, sizeof error,
             "ERR this size gives an error rate of %g; give more room, or%s accept it with "
             "ERROR_RATE %g",
             plan.unchosen_rate,
             options->bits && options->capacity ? " leave out CAPACITY and" : "",
             plan.unchosen_rate);
    reply_error(call, error);
    return false;
}

static bool require_no_eviction(const struct call *call) {
    const char *risk = risk_of_eviction(call->context);
    if (risk)
        reply_error(call, risk);
    return !risk;
}

static void reserve(struct call *call, int first) {
    bool is_from_log = call->is_from_log;
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    uint64_t is_evictable = true; /* a demand on the server, and no option of the set */
    bool names_keys = false;
    for (int i = first; i < call->argc; i += 2) {
        bool is_read =
            i + 1 < call->argc && (is_word(call->argv[i], "EVICTABLE")
                                       ? read_number(call->argv[i + 1], 1, &is_evictable)
                                       : read_option(call->argv[i], call->argv[i + 1], &options));
        if (!is_read) {
            char error[80];
            snprintf(error, sizeof error,
                     "ERR argument %d is an unknown option, or has a bad value", i);
            reply_error(call, error);
            return;
        }
        names_keys |= is_word(call->argv[i], "KEYS");
    }
    /* Text is the library's default, which it would change to integers. */
    bool needs_integers = bitsift_abilities(options.structure) & BITSIFT_KEEPS_KEYS ||
                          options.funnel >= BITSIFT_FUNNEL_INT;
    if (!is_from_log && names_keys && options.keys == BITSIFT_KEYS_TEXT && needs_integers) {
        reply_error(call, "ERR this set holds only integers, so it cannot have KEYS text");
        return;
    }
    if (!require_free_key(call) || (!is_from_log && !require_chosen_rate(call, &options)))
        return;
    if (!is_evictable && !require_no_eviction(call))
        return;
    bitsift_status status = create_at_key(call, options);
    if (status == BITSIFT_ERROR_ARGUMENT)
        reply_why_refused(call, &options);
    else if (status < 0)
        reply_error(call, error_for(status));
    else
        reply_ok(call);
}

void own_reserve(struct call *call) {
    call->rules = rules_of_plain_command(call);
    call->is_from_log = is_replayed(call);
    reserve(call, 2);
}

void own_shards(struct call *call) {
    uint64_t count;
    if (!read_number(call->argv[2], MAX_SHARDS, &count) || count == 0) {
        reply_error(call, "ERR the number of shards must be from 1 to 16384");
    } else if (require_free_key(call)) {
        size_t size;
        const char *prefix = server.StringPtrLen(call->argv[3], &size);
        store_value(call, new_value(VALUE_SHARDS));
        call->value->shard_count = count;
        call->value->shard_prefix = server.CreateString(NULL, prefix, size);
        server.ReplicateVerbatim(call->context);
        reply_ok(call);
    }
}

static void run_batch(const struct call *call, batch_call *run, enum change change) {
    if (!require_set(call))
        return;
    struct items items;
    size_t done;
    gather_items(call, 2, &items);
    bitsift_status status = run(call->value->set, items.keys, items.count, items.answers, &done);
    if (change != CHANGE_NOTHING)
        record_changes(call, change, &items, done);
    else
        operations.lookups += done;
    reply_answers_as_digits(call, &items, done, status);
    release_items(&items);
}

static bitsift_status check_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                  uint8_t *answers, size_t *done) {
    bitsift_status status = bitsift_may_contain_batch(set, keys, count, answers);
    *done = status < 0 ? 0 : count;
    return status;
}

static bitsift_status edit_each(bitsift_status (*edit_one)(bitsift_set *, const void *, size_t),
                                bitsift_set *set, const bitsift_key *keys, size_t count,
                                uint8_t *answers, size_t *done) {
    for (*done = 0; *done < count; ++*done) {
        bitsift_status status = edit_one(set, keys[*done].data, keys[*done].size);
        if (status < 0)
            return status;
        answers[*done] = (uint8_t)status;
    }
    return BITSIFT_OK;
}

static bitsift_status allow_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                  uint8_t *answers, size_t *done) {
    return edit_each(bitsift_allow, set, keys, count, answers, done);
}

static bitsift_status except_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                   uint8_t *answers, size_t *done) {
    return edit_each(bitsift_allow_exception, set, keys, count, answers, done);
}

static bitsift_status unallow_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                    uint8_t *answers, size_t *done) {
    return edit_each(bitsift_unallow, set, keys, count, answers, done);
}

static void add_and_release(const struct call *call, enum change change, struct items *items) {
    size_t done;
    bitsift_status status = add_batch(call, change, items, &done);
    reply_answers_as_digits(call, items, done, status);
    release_items(items);
}

static void add(const struct call *call, int first, enum change change) {
    if (!require_set(call))
        return;
    struct items items;
    gather_items(call, first, &items);
    bitsift_imitate(call->value->set, imitated_version(call));
    add_and_release(call, change, &items);
    bitsift_imitate(call->value->set, 0);
}

/* These are logged without their rules. Those of 0.2 take every key that any release has logged,
 * and do the same with it. */
static void edit(const struct call *call, batch_call *run, enum change change) {
    if (!require_set(call))
        return;
    bitsift_imitate(call->value->set, is_replayed(call) ? RULES_OF_0_2 : 0);
    run_batch(call, run, change);
    bitsift_imitate(call->value->set, 0);
}

void own_add(struct call *call) {
    call->rules = rules_of_plain_command(call);
    add(call, 2, CHANGE_ADD);
}

void own_add_if_new(struct call *call) {
    add(call, 2, CHANGE_ADD_IF_NEW);
}

void own_add_packed(struct call *call) {
    struct items items;
    if (require_packed_items(call, 2, &items))
        add_and_release(call, CHANGE_ADD, &items);
}

void own_remove(struct call *call) {
    edit(call, bitsift_remove_batch, CHANGE_REMOVE);
}

void own_clear(struct call *call) {
    if (!require_set(call))
        return;
    open_budget(call->context, 0); /* the empty set takes the place of the full one */
    unguard_value(call->value);
    bitsift_status status = bitsift_clear(call->value->set);
    if (status < 0) {
        reply_error(call, error_for(status));
        return;
    }
    call->value->changes++;
    server.ReplicateVerbatim(call->context);
    reply_ok(call);
}

/* Replies if it fails. */
static bool read_rules(struct call *call) {
    uint64_t rules;
    if (!read_number(call->argv[2], RULES_OF_TODAY, &rules) || rules < RULES_OF_0_1) {
        reply_error(call, "ERR unknown format version; a later bitsift may have sent it");
        return false;
    }
    call->rules = (enum rules)rules;
    return true;
}

static void replay_expiry(struct call *call) {
    uint64_t time;
    if (call->argc != 5 || !read_number(call->argv[4], BITSIFT_MAX_TIME, &time)) {
        reply_error(call, "ERR syntax error");
    } else if (require_set(call)) {
        tell_time(call, time);
        expire_keys(call);
        reply_ok(call);
    }
}

void own_replay(struct call *call) {
    if (!read_rules(call))
        return;
    call->is_from_log = true;
    tell_time(call, 0); /* so that the set keeps to its own */
    if (is_word(call->argv[3], "RESERVE"))
        reserve(call, 4);
    else if (is_word(call->argv[3], "PUT") && call->rules == RULES_OF_TODAY)
        replay_adds(call);
    else if (is_word(call->argv[3], "PUTEACH") && call->rules == RULES_OF_TODAY)
        replay_each_add(call);
    else if (is_word(call->argv[3], "ADD"))
        add(call, 4, CHANGE_ADD);
    else if (is_word(call->argv[3], "ADDIFNEW"))
        add(call, 4, CHANGE_ADD_IF_NEW);
    else if (is_word(call->argv[3], "EXPIRE"))
        replay_expiry(call);
    else
        reply_error(call, "ERR syntax error");
}

void own_check(struct call *call) {
    run_batch(call, check_batch, CHANGE_NOTHING);
}

void own_check_packed(struct call *call) {
    struct items items;
    if (!require_packed_items(call, 2, &items))
        return;
    bitsift_status status =
        bitsift_may_contain_items(call->value->set, batch_of(&items), items.answers);
    size_t done = status < 0 ? 0 : items.count;
    operations.lookups += done;
    reply_answers_as_digits(call, &items, done, status);
    release_items(&items);
}

void own_explain(struct call *call) {
    if (!require_set(call))
        return;
    size_t size, entry_size;
    const char *key = server.StringPtrLen(call->argv[2], &size);
    char *entry = server.Calloc(1, BITSIFT_NORMAL_FORM_ROOM(size));
    bitsift_cause cause;
    bitsift_status found = bitsift_explain(call->value->set, key, size, &cause, entry, &entry_size);
    if (found < 0) {
        reply_error(call, error_for(found));
    } else {
        operations.lookups++;
        server.ReplyWithArray(call->context, 3);
        server.ReplyWithLongLong(call->context, found);
        server.ReplyWithSimpleString(call->context, bitsift_cause_name(cause));
        server.ReplyWithStringBuffer(call->context, entry, entry_size);
    }
    server.Free(entry);
}

void own_allow(struct call *call) {
    edit(call, allow_batch, CHANGE_ALLOW);
}

void own_except(struct call *call) {
    run_batch(call, except_batch, CHANGE_EXCEPT);
}

void own_unallow(struct call *call) {
    edit(call, unallow_batch, CHANGE_UNALLOW);
}

static bitsift_status reply_key(void *context, bitsift_key key) {
    server.ReplyWithStringBuffer(context, key.data, key.size);
    return BITSIFT_OK;
}

static bitsift_status count_key(void *count, bitsift_key key) {
    (void)key;
    ++*(long *)count;
    return BITSIFT_OK;
}

void own_allowed(struct call *call) {
    bool is_by_user = call->argc == 3;
    if (is_by_user && !is_word(call->argv[2], "BYUSER")) {
        reply_error(call, "ERR syntax error");
    } else if (require_set(call)) {
        /* With no budget open, neither listing can fail. */
        __typeof__(bitsift_list_allowed) *list =
            is_by_user ? bitsift_list_allowed_by_user : bitsift_list_allowed;
        long count = 0;
        list(call->value->set, count_key, &count);
        server.ReplyWithArray(call->context, count);
        list(call->value->set, reply_key, call->context);
    }
}

static void reply_why_no_merge(const struct call *call, bitsift_status status,
                               const bitsift_set *merged, const bitsift_set *source) {
    bool has_obstacle =
        merged && (status == BITSIFT_ERROR_MISMATCH || status == BITSIFT_ERROR_FULL);
    const char *obstacle = has_obstacle ? bitsift_merge_obstacle(merged, source) : NULL;
    char error[512];
    if (obstacle)
        snprintf(error, sizeof error, "ERR %s", obstacle);
    reply_error(call, obstacle ? error : error_for(status));
}

/* The first set is copied, so that a source that fails leaves the destination as it was. Replies if
 * it fails. */
static bool merge_key(const struct call *call, String *name, bitsift_set **merged) {
    struct call source = {.context = call->context};
    open_call_key(&source, name, OPEN_TO_READ);
    bitsift_status status = BITSIFT_ERROR_ARGUMENT;
    if (require_set(&source)) {
        const bitsift_set *set = source.value->set;
        status = *merged ? bitsift_merge(*merged, set) : bitsift_copy(set, merged);
        if (status < 0) {
            reply_why_no_merge(call, status, *merged, set);
        } else {
            bitsift_imitate(*merged, imitated_version(call));
            apply_budget_to(*merged);
        }
    }
    server.CloseKey(source.key);
    return status >= 0;
}

static void merge(struct call *call, int first_source) {
    if (call->is_other_type) {
        reply_why_no_set(call);
        return;
    }
    open_budget(call->context, 0);
    bitsift_set *merged = NULL;
    bool is_whole = !call->value || merge_key(call, call->argv[1], &merged);
    for (int i = first_source; i < call->argc && is_whole; i++)
        is_whole = merge_key(call, call->argv[i], &merged);
    if (!is_whole) {
        bitsift_free(merged);
        return;
    }
    bitsift_imitate(merged, 0);
    if (!call->value)
        store_value(call, new_value(VALUE_SET));
    unguard_value(call->value);
    bitsift_free(call->value->set);
    call->value->set = merged;
    call->value->changes++;
    log_merge(call, first_source);
    reply_ok(call);
}

void own_merge(struct call *call) {
    call->rules = rules_of_plain_command(call);
    merge(call, 2);
}

/* Apart from REPLAY, so that the server knows its sources for keys and checks their permissions. */
void own_replay_merge(struct call *call) {
    if (read_rules(call))
        merge(call, 3);
}
