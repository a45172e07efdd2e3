/* How threads take turns at a set, and what a fork leaves of that.
 *
 * The GIL guards all that is here. A call that lets go of it marks its sets as busy, and others
 * wait in a queue. A plain lock would not do: the thread that releases it still has the GIL, so it
 * takes the lock again before a waiter can run, for as long as it has work. */
#include "native.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

struct waiter {
    struct waiter *next;
    sem_t *wake;
};

unsigned long fork_depth;

static void count_fork(void) {
    fork_depth++;
}

bool watch_forks(void) {
    if (pthread_atfork(NULL, NULL, count_fork) == 0)
        return true;
    PyErr_NoMemory();
    return false;
}

/* Even a lookup changes a large file's set, as it reads pages in. Only the library knows whether
 * one was doing so. */
static bool was_torn(const Set *self) {
    return self->access == CHANGES || bitsift_may_contain_int(self->set, 0) == BITSIFT_ERROR_FORKED;
}

void forget_other_processes(Set *self) {
    if (self->turn_depth == fork_depth)
        return;
    if (self->is_busy && was_torn(self)) {
        self->set = NULL; /* half changed, so not even safe to free */
        self->is_lost = true;
    }
    self->is_busy = false;
    self->waiters = NULL;
    self->turn_depth = fork_depth;
}

static void wake_first(const Set *self) {
    if (self->waiters && !self->is_busy)
        sem_post(self->waiters->wake);
}

static void join(Set *self, struct waiter *waiter, bool goes_first) {
    struct waiter **link = &self->waiters;
    while (*link && !goes_first)
        link = &(*link)->next;
    waiter->next = *link;
    *link = waiter;
}

static void leave(Set *self, const struct waiter *waiter) {
    struct waiter **link = &self->waiters;
    while (*link && *link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
    wake_first(self);
}

static bool is_turn_of(const Set *self, const struct waiter *waiter) {
    return !self->is_busy && self->waiters == waiter;
}

/* False if a signal came first. Both queues are joined at once, so all queues agree on the order
 * of any two waiters, and none can wait for another in a circle. */
static bool queue_up(Set *self, Set *other, bool goes_first) {
    sem_t wake;
    sem_init(&wake, 0, 0);
    struct waiter ours = {.wake = &wake}, theirs = ours;
    join(self, &ours, goes_first);
    if (other)
        join(other, &theirs, goes_first);
    bool is_woken = true;
    while (is_woken && !(is_turn_of(self, &ours) && (!other || is_turn_of(other, &theirs)))) {
        PyThreadState *thread = PyEval_SaveThread();
        is_woken = sem_wait(&wake) == 0;
        PyEval_RestoreThread(thread);
    }
    leave(self, &ours);
    if (other)
        leave(other, &theirs);
    sem_destroy(&wake);
    return is_woken;
}

/* A signal's handler runs outside the queue, since it may use the set or fork. */
static bool wait_in_queue(Set *self, Set *other, bool goes_first) {
    do {
        forget_other_processes(self);
        if (other)
            forget_other_processes(other);
        if (queue_up(self, other, goes_first))
            return true;
    } while (PyErr_CheckSignals() == 0);
    return false;
}

/* Such a call keeps the GIL and holds nobody up, so it goes ahead of waiting work. */
bool wait_while_busy(Set *self) {
    return !self->is_busy || wait_in_queue(self, NULL, true);
}

bool wait_for_turn(Set *self, Set *other) {
    return wait_in_queue(self, other == self ? NULL : other, false);
}

bitsift_set *raise_unusable(const Set *self) {
    if (self->is_lost)
        raise_text(BITSIFT_ERROR_FORKED,
                   "another thread was at work on the set when this process was forked; open or "
                   "make it again here",
                   NULL);
    else
        PyErr_SetString(PyExc_ValueError, "the set is closed");
    return NULL;
}

bool take_turn_at_set(Set *self, Set *other) {
    return wait_for_turn(self, other) && idle_set(self) && (!other || idle_set(other));
}

PyThreadState *begin_work(Set *self, enum access access, Set *other) {
    if (other) {
        other->is_busy = true;
        other->access = READS;
    }
    self->is_busy = true;
    self->access = access;
    if (access == CHANGES)
        note_change(self);
    return PyEval_SaveThread();
}

void end_work(PyThreadState *thread, Set *self, Set *other) {
    int cause = errno;
    PyEval_RestoreThread(thread);
    self->is_busy = false;
    wake_first(self);
    if (other) {
        other->is_busy = false;
        wake_first(other);
    }
    errno = cause;
}
