/* BITSIFT.GUARDED and BITSIFT.GUARD: a cache guard's lookups, inserts and removals.
 *
 * `id` is a random 64-bit number that the client picks, so that a command can be sent twice.
 *
 * - GUARDED key item: see guarded_lookup.
 * - GUARD key STATUS gives "whole", "doubtful", "missing", or "unconfirmed" while a replica is
 *   silent. "new" and "renamed" mean that ADOPT would work.
 * - GUARD key ADOPT takes a set for whole if a client has made it since the last restart or
 *   failover, and no guard has inserted under its name.
 * - GUARD key INSERTING says that guards insert under this name, which may be missing or sharded.
 * - GUARD key BEGIN|END id item... go before and after the database's commit. The client repeats
 *   BEGIN several times a second, or the insert ends after a minute. Each gives the status, or for
 *   a refused item the library's status number and a message.
 * - GUARD key REMOVE id item needs a BEGIN of that id without items. */
#include "budget.h"
#include "guarded.h"
#include "statistics.h"
#include "trust.h"

enum { ID = 3, FIRST_ITEM = 4 };

/* Replies with 0 for an item that the database lacks, and with null if the set is in doubt. For any
 * other item it gives a ticket, and lookups whose tickets are equal may share a query. */
void guarded_lookup(struct call *call) {
    if (!is_known_whole(call->value, present_term()) || has_silent_replica()) {
        server.ReplyWithNull(call->context);
        return;
    }
    const struct guarded *guarded = call->value->guarded;
    struct {
        bitsift_guard_ticket of_library;
        uint64_t of_state;
    } ticket = {.of_state = guarded->doubted_since};
    bitsift_key item = bytes_of(call->argv[2]);
    operations.lookups++;
    if (bitsift_guard_begin(guarded->guard, item.data, item.size, &ticket.of_library) == BITSIFT_NO)
        server.ReplyWithLongLong(call->context, 0);
    else
        server.ReplyWithStringBuffer(call->context, (const char *)&ticket, sizeof ticket);
}

/* Whether nothing speaks against its maker's word that it has every key. */
static bool may_be_adopted(const struct call *call) {
    const struct value *value = call->value;
    return !value->guarded && value->made_in_term == present_term() && !has_name_had_inserts(call);
}

static const char *status_of(const struct call *call) {
    if (!call->value)
        return "missing";
    if (is_known_whole(call->value, present_term()))
        return has_silent_replica() ? "unconfirmed" : "whole";
    if (may_be_adopted(call))
        return call->value->was_renamed ? "renamed" : "new";
    return "doubtful";
}

static void tell_status(struct call *call) {
    if (call->is_other_type)
        reply_wrong_type(call);
    else
        server.ReplyWithSimpleString(call->context, status_of(call));
}

static void adopt(struct call *call) {
    if (call->value && may_be_adopted(call)) {
        if (!require_guarded(call))
            return;
        call->value->guarded->is_whole = true;
    }
    tell_status(call);
}

static void note_inserts(struct call *call) {
    note_inserts_at_name(call);
    tell_status(call);
}

/* With the library's status, so that a client can tell a bad item from a full set. */
static void reply_failure_of_item(const struct call *call, bitsift_status status,
                                  bitsift_key item) {
    server.ReplyWithArray(call->context, 2);
    server.ReplyWithLongLong(call->context, status);
    server.ReplyWithSimpleString(call->context,
                                 with_flaw_of_item(call, error_for(status), item).text);
}

/* Each item is an insert of its own, so that those before a failure are known, and get logged. It
 * replies and gives NULL if it fails. */
static struct task *begin_insert(struct call *call, uint64_t id) {
    struct guarded *guarded = call->value->guarded;
    struct items items;
    gather_items(call, FIRST_ITEM, &items);
    struct task *task = begin_task(guarded, id, false, items.count);
    bitsift_status status = BITSIFT_OK;
    while (task->count < items.count && status == BITSIFT_OK) {
        items.answers[task->count] = 1;
        status = bitsift_guard_begin_insert(guarded->guard, items.keys + task->count, 1,
                                            task->inserts + task->count);
        task->count += status == BITSIFT_OK;
    }
    record_changes(call, CHANGE_ADD, &items, task->count);
    if (status < 0) {
        reply_failure_of_item(call, status, items.keys[task->count]);
        end_task(guarded, task, NULL);
        task = NULL;
    }
    release_items(&items);
    return task;
}

static void begin(struct call *call, uint64_t id) {
    struct task *task = find_task(call->value->guarded, id, false);
    if (!task && !(task = begin_insert(call, id)))
        return;
    renew_task(task);
    tell_status(call);
}

/* The insert may have begun on another server, or not at all. */
static void end(struct call *call, uint64_t id) {
    struct guarded *guarded = call->value->guarded;
    struct task *task = find_task(guarded, id, false);
    if (!task && !(task = begin_insert(call, id))) {
        doubt_guarded(guarded); /* the database has a key that the set lacks */
        return;
    }
    end_task(guarded, task, NULL);
    tell_status(call);
}

/* It takes an insert without items, and ends it, so a second try cannot remove a second copy. It
 * replies with 0 only if a whole set lacks the item. */
static void remove_item(struct call *call, uint64_t id) {
    struct guarded *guarded = call->value->guarded;
    struct task *task = find_task(guarded, id, false);
    bitsift_status status = BITSIFT_YES;
    struct items items;
    gather_items(call, FIRST_ITEM, &items);
    if (task)
        end_task(guarded, task, NULL);
    if (task && guarded->is_whole) {
        uint64_t count = describe_value(call->value).count;
        status = bitsift_guard_remove(guarded->guard, items.keys->data, items.keys->size);
        items.answers[0] = describe_value(call->value).count < count;
        record_changes(call, CHANGE_REMOVE, &items, 1);
    }
    if (status < 0)
        reply_failure_of_item(call, status, items.keys[0]);
    else
        server.ReplyWithLongLong(call->context, status);
    release_items(&items);
}

static void run_task(struct call *call, void (*step)(struct call *call, uint64_t id)) {
    uint64_t id;
    if (call->argc <= ID || !read_number(call->argv[ID], UINT64_MAX, &id)) {
        reply_error(call, "ERR syntax error");
        return;
    }
    note_inserts_at_name(call);
    if (require_guarded(call))
        step(call, id);
}

void guard_command(struct call *call) {
    const String *action = call->argv[2];
    if (is_word(action, "BEGIN"))
        run_task(call, begin);
    else if (is_word(action, "END"))
        run_task(call, end);
    else if (is_word(action, "REMOVE") && call->argc == FIRST_ITEM + 1)
        run_task(call, remove_item);
    else if (is_word(action, "STATUS") && call->argc == ID)
        tell_status(call);
    else if (is_word(action, "ADOPT") && call->argc == ID)
        adopt(call);
    else if (is_word(action, "INSERTING") && call->argc == ID)
        note_inserts(call);
    else
        reply_error(call, "ERR syntax error");
}
