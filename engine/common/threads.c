#include "common/threads.h"

#include "common/scope_insides.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

static void *begin_thread(void *thread) {
    run_as(thread);
    return NULL;
}

struct thread *start_thread(void (*work)(void *context), void *context) {
    struct thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct thread){.scope = this_thread->scope,
                              .older_sibling = this_thread->youngest_child,
                              .work = work,
                              .context = context};
    int cause = pthread_create(&thread->id, NULL, begin_thread, thread);
    if (cause == 0)
        return this_thread->youngest_child = thread;
    free(thread);
    errno = cause;
    return NULL;
}

static void join_child(struct thread **place) {
    struct thread *child = *place;
    pthread_join(child->id, NULL);
    *place = child->older_sibling;
    free(child);
}

void join_thread(struct thread *thread) {
    if (!thread)
        return;
    struct thread **place = &this_thread->youngest_child;
    while (*place != thread)
        place = &(*place)->older_sibling;
    join_child(place);
    die_if_failed();
}

static void share_work(unsigned count, void (*work)(void *context), void *context) {
    unsigned started = 0;
    while (started + 1 < count && start_thread(work, context))
        started++;
    work(context);
    for (; started > 0; started--)
        join_child(&this_thread->youngest_child);
}

void run_on_threads(unsigned count, void (*work)(void *context), void *context) {
    share_work(count, work, context);
    die_if_failed();
}

struct tasks {
    void (*task)(void *argument, size_t index);
    void *argument;
    size_t count;
    atomic_size_t next;
};

static void take_tasks(void *context) {
    struct tasks *tasks = context;
    for (size_t index = tasks->next++; index < tasks->count; index = tasks->next++)
        tasks->task(tasks->argument, index);
}

void run_tasks(void *context, void (*task)(void *argument, size_t index), void *argument,
               size_t count) {
    unsigned threads = *(const unsigned *)context;
    struct tasks tasks = {.task = task, .argument = argument, .count = count};
    share_work(count < threads ? (unsigned)count : threads, take_tasks, &tasks);
}

/* ---- Locks ---- */

/* A thread that died under the lock may have left its work half done. */
void take_lock(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    this_thread->lock = lock;
    this_thread->lock_count++;
    die_if_failed();
}

void give_up_lock(void) {
    this_thread->lock_count--;
    pthread_mutex_unlock(this_thread->lock);
}

struct sleeper {
    struct link link;
    pthread_cond_t *condition;
};

void sleep_on(pthread_cond_t *condition) {
    struct scope *scope = this_thread->scope;
    struct sleeper sleeper = {.condition = condition};
    link_newest(&scope->sleepers, &sleeper.link);
    if (!scope->failure.is_requested)
        pthread_cond_wait(condition, this_thread->lock);
    unlink_member(&sleeper.link);
    die_if_failed();
}

/* A sleeper may have seen no failure and not be asleep yet, so each is woken until it has left. */
static void wake_sleepers(struct scope *scope) {
    for (bool has_any = true; has_any; sched_yield()) {
        pthread_mutex_lock(&scope->lock);
        has_any = scope->sleepers.older != &scope->sleepers;
        for (struct link *each = scope->sleepers.older; each != &scope->sleepers;
             each = each->older)
            pthread_cond_broadcast(((struct sleeper *)each)->condition);
        pthread_mutex_unlock(&scope->lock);
    }
}

void unwind(void) {
    request_stop(&this_thread->scope->failure);
    while (this_thread->lock_count > 0)
        give_up_lock();
    wake_sleepers(this_thread->scope);
    while (this_thread->youngest_child)
        join_child(&this_thread->youngest_child);
    longjmp(*this_thread->way_out, 1);
}
