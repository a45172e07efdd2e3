/* BITSIFT.REBUILD: a guard's set is filled again under another key, the draft, and replaced by it.
 *
 * The draft is an ordinary key, so that replicas and the AOF get it piece by piece. It expires
 * unless its client renews it.
 *
 *     BITSIFT.REBUILD key draft id BEGIN [READ] [IFNEEDED]
 *     BITSIFT.REBUILD key draft id RENEW|END|CANCEL
 *
 * BEGIN makes the draft, to be filled with BITSIFT.ADD, and gives the milliseconds to wait before
 * reading the database. With IFNEEDED it gives -2 for a set that is whole, or else -1 if another
 * rebuild is under way. END adds the recent inserts to the draft, and puts it in the set's
 * place. */
#include "budget.h"
#include "guarded.h"
#include "statistics.h"
#include "trust.h"

enum { DRAFT = 2, ID = 3, ACTION = 4, FIRST_OPTION = 5 };
enum { ANOTHER_IS_UNDER_WAY = -1, IS_NOT_NEEDED = -2 };

struct rebuild {
    struct call *call, draft;
    uint64_t id;
    struct task *task; /* NULL before it begins, and once it has been given up */
};

static bool has_option(const struct call *call, const char *option) {
    for (int i = FIRST_OPTION; i < call->argc; i++)
        if (is_word(call->argv[i], option))
            return true;
    return false;
}

static bool has_rebuild(const struct guarded *guarded) {
    const struct task *task = LIST_FIRST(&guarded->tasks);
    while (task && !task->is_rebuild)
        task = LIST_NEXT(task, link);
    return task;
}

static uint64_t milliseconds_to_wait(const struct guarded *guarded) {
    uint64_t now = steady_milliseconds(), end = guarded->doubted_since + REPORTING_MILLISECONDS;
    return guarded->is_whole || now >= end ? 0 : end - now;
}

/* Replies if it is not. */
static bool is_under_way(const struct rebuild *rebuild) {
    const struct value *draft = rebuild->draft.value;
    if (!rebuild->task)
        reply_error(rebuild->call, "ERR the rebuild was given up, as the server may have missed "
                                   "inserts meanwhile or has not heard of it for 10 seconds");
    else if (!draft || !draft->set)
        reply_error(rebuild->call, "ERR the rebuild's draft was evicted or deleted");
    return rebuild->task && draft && draft->set;
}

/* Replies with the time after which the database may be read. */
static void renew(struct rebuild *rebuild) {
    const struct call *call = rebuild->call;
    if (!is_under_way(rebuild))
        return;
    renew_task(rebuild->task);
    long long expiry = server.Milliseconds() + REBUILD_LEASE_MILLISECONDS;
    server.SetAbsExpire(rebuild->draft.key, expiry);
    server.Replicate(call->context, "PEXPIREAT", "sl", call->argv[DRAFT], expiry);
    server.ReplyWithLongLong(call->context, (long long)milliseconds_to_wait(call->value->guarded));
}

static bitsift_status make_draft(struct rebuild *rebuild, bool starts_empty) {
    const struct call *call = rebuild->call;
    bitsift_set *draft;
    open_budget(call->context, 0);
    bitsift_status status = bitsift_copy(call->value->set, &draft);
    open_budget(call->context, 0); /* an empty set takes the place of the copy */
    if (status == BITSIFT_OK && starts_empty)
        status = bitsift_clear(draft);
    if (status < 0) {
        bitsift_free(draft);
        return status;
    }
    store_value(&rebuild->draft, value_holding(draft));
    count_value(rebuild->draft.value);
    server.Replicate(call->context, "COPY", "ss", call->argv[1], call->argv[DRAFT]);
    if (starts_empty)
        server.Replicate(call->context, "BITSIFT.CLEAR", "s", call->argv[DRAFT]);
    return BITSIFT_OK;
}

/* READ says that the keys have been read from the database already. */
static void begin(struct rebuild *rebuild) {
    const struct call *call = rebuild->call;
    struct guarded *guarded = call->value->guarded;
    if (has_option(call, "IFNEEDED") && (guarded->is_whole || has_rebuild(guarded))) {
        server.ReplyWithLongLong(call->context,
                                 guarded->is_whole ? IS_NOT_NEEDED : ANOTHER_IS_UNDER_WAY);
        return;
    }
    if (!require_free_key(&rebuild->draft))
        return;
    rebuild->task = begin_task(guarded, rebuild->id, true, 0);
    bool has_all_inserts = bitsift_guard_begin_rebuild(guarded->guard, &rebuild->task->mark);
    bitsift_status status = make_draft(rebuild, has_all_inserts || !has_option(call, "READ"));
    if (status == BITSIFT_OK) {
        renew(rebuild);
        return;
    }
    end_task(guarded, rebuild->task, NULL);
    reply_error(call, error_for(status));
}

static void delete_draft(struct rebuild *rebuild) {
    server.DeleteKey(rebuild->draft.key);
    server.Replicate(rebuild->call->context, "DEL", "s", rebuild->call->argv[DRAFT]);
}

static void cancel(struct rebuild *rebuild) {
    if (rebuild->task)
        end_task(rebuild->call->value->guarded, rebuild->task, NULL);
    if (rebuild->task && rebuild->draft.value)
        delete_draft(rebuild);
    reply_ok(rebuild->call);
}

static bitsift_status log_insert(void *context, const bitsift_key *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        String *text = server.CreateString(NULL, keys[i].data, keys[i].size);
        bitsift_key key = keys[i];
        uint8_t is_new = 1;
        record_changes(
            context, CHANGE_ADD,
            &(struct items){.count = 1, .strings = &text, .keys = &key, .answers = &is_new}, 1);
        server.FreeString(NULL, text);
    }
    return BITSIFT_OK;
}

/* The library has added the recent inserts to the draft, and moved the guard to it. */
static void put_draft_in_place(struct rebuild *rebuild) {
    struct call *call = rebuild->call;
    bitsift_set *old = call->value->set;
    call->value->set = rebuild->draft.value->set;
    rebuild->draft.value->set = old;
    call->value->changes++;
    call->value->guarded->is_whole = true;
    server.UnlinkKey(rebuild->draft.key);
    server.SetAbsExpire(call->key, NO_EXPIRY);
    server.Replicate(call->context, "RENAME", "ss", call->argv[DRAFT], call->argv[1]);
    server.Replicate(call->context, "PERSIST", "s", call->argv[1]);
    bitsift_guard_list_inserts(call->value->guarded->guard, log_insert, call);
}

static void end(struct rebuild *rebuild) {
    const struct call *call = rebuild->call;
    struct guarded *guarded = call->value->guarded;
    if (!is_under_way(rebuild))
        return;
    if (milliseconds_to_wait(guarded)) {
        reply_error(call, "ERR the rebuild must wait for clients to report their inserts");
        return;
    }
    open_budget(call->context, value_bytes(rebuild->draft.value));
    bitsift_status status = end_task(guarded, rebuild->task, rebuild->draft.value->set);
    if (status == BITSIFT_OK) {
        put_draft_in_place(rebuild);
        reply_ok(call);
        return;
    }
    delete_draft(rebuild);
    reply_error(call, status == BITSIFT_ERROR_MISMATCH
                          ? "ERR the filter was changed during the rebuild, and not through a guard"
                          : error_for(status));
}

void rebuild_command(struct call *call) {
    struct rebuild rebuild = {.call = call, .draft = {.context = call->context}};
    if (!read_number(call->argv[ID], UINT64_MAX, &rebuild.id)) {
        reply_error(call, "ERR syntax error");
        return;
    }
    if (!require_guarded(call))
        return;
    rebuild.task = find_task(call->value->guarded, rebuild.id, true);
    open_call_key(&rebuild.draft, call->argv[DRAFT], OPEN_TO_READ | OPEN_TO_WRITE);
    const String *action = call->argv[ACTION];
    if (rebuild.draft.value == call->value)
        reply_error(call, "ERR the draft needs a key of its own");
    else if (is_word(action, "BEGIN"))
        (rebuild.task ? renew : begin)(&rebuild);
    else if (is_word(action, "RENEW"))
        renew(&rebuild);
    else if (is_word(action, "END"))
        end(&rebuild);
    else if (is_word(action, "CANCEL"))
        cancel(&rebuild);
    else
        reply_error(call, "ERR syntax error");
    server.CloseKey(rebuild.draft.key);
}
