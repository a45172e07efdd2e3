#include "guarded.h"

#include "budget.h"
#include "trust.h"

/* No client tells the server of a miss. */
enum { FEWEST_MISSES = 2 };

struct task *find_task(const struct guarded *guarded, uint64_t id, bool is_rebuild) {
    struct task *task = LIST_FIRST(&guarded->tasks);
    while (task && (task->id != id || task->is_rebuild != is_rebuild))
        task = LIST_NEXT(task, link);
    return task;
}

void renew_task(struct task *task) {
    task->due = steady_milliseconds() +
                (task->is_rebuild ? REBUILD_LEASE_MILLISECONDS : INSERT_LEASE_MILLISECONDS);
}

struct task *begin_task(struct guarded *guarded, uint64_t id, bool is_rebuild, size_t keys) {
    struct task *task = server.Calloc(1, sizeof *task + keys * sizeof(void *));
    task->id = id;
    task->is_rebuild = is_rebuild;
    renew_task(task);
    LIST_INSERT_HEAD(&guarded->tasks, task, link);
    return task;
}

bitsift_status end_task(struct guarded *guarded, struct task *task, bitsift_set *draft) {
    for (size_t i = 0; i < task->count; i++)
        bitsift_guard_end_insert(guarded->guard, task->inserts[i]);
    bitsift_status status = task->is_rebuild
                                ? bitsift_guard_end_rebuild(guarded->guard, task->mark, draft)
                                : BITSIFT_OK;
    LIST_REMOVE(task, link);
    server.Free(task);
    return status;
}

static void end_tasks(struct guarded *guarded, uint64_t due_by, bool ends_rebuilds) {
    for (struct task *task = LIST_FIRST(&guarded->tasks), *next; task; task = next) {
        next = LIST_NEXT(task, link);
        if (task->due <= due_by || (ends_rebuilds && task->is_rebuild))
            end_task(guarded, task, NULL);
    }
}

void doubt_guarded(struct guarded *guarded) {
    guarded->is_whole = false;
    guarded->term = present_term();
    guarded->doubted_since = steady_milliseconds();
    end_tasks(guarded, 0, true);
}

static bitsift_status guard_value(struct value *value) {
    if (!value->guarded) {
        bitsift_guard *guard;
        bitsift_status status = bitsift_guard_create(value->set, FEWEST_MISSES, &guard);
        if (status < 0)
            return status;
        value->guarded = server.Calloc(1, sizeof *value->guarded);
        value->guarded->guard = guard;
    }
    if (value->guarded->term != present_term())
        doubt_guarded(value->guarded);
    end_tasks(value->guarded, steady_milliseconds(), false);
    return BITSIFT_OK;
}

bool require_guarded(const struct call *call) {
    if (!require_set(call))
        return false;
    bitsift_status status = guard_value(call->value);
    if (status == BITSIFT_ERROR_UNSUPPORTED)
        reply_error(call, describe_value(call->value).structure == BITSIFT_WINDOW
                              ? "ERR a filter with a window would come to deny the database's keys"
                              : "ERR a set that compares texts cannot be a guard");
    else if (status < 0)
        reply_error(call, error_for(status));
    return status == BITSIFT_OK;
}

void unguard_value(struct value *value) {
    if (!value->guarded)
        return;
    end_tasks(value->guarded, UINT64_MAX, true);
    bitsift_guard_free(value->guarded->guard);
    server.Free(value->guarded);
    value->guarded = NULL;
    value->made_in_term = 0;
}
