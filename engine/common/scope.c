#include "common/messages.h"
#include "common/scope_insides.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

_Thread_local struct thread *this_thread;

struct scope *open_scope(const struct caller *caller) {
    struct scope *scope = malloc(sizeof *scope);
    if (!scope)
        return NULL;
    *scope = (struct scope){.caller = *caller,
                            .failure.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                            .cancellation.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                            .locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                            .lack_of_memory = "not enough memory",
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .blocks = {&scope->blocks, &scope->blocks},
                            .holdings = {&scope->holdings, &scope->holdings},
                            .sleepers = {&scope->sleepers, &scope->sleepers}};
    if (scope->failure.fd >= 0 && scope->cancellation.fd >= 0 && scope->locale)
        return scope;
    int cause = errno;
    close_scope(scope);
    errno = cause;
    return NULL;
}

void close_scope(struct scope *scope) {
    free_all_blocks(scope);
    close(scope->failure.fd);
    close(scope->cancellation.fd);
    if (scope->locale)
        freelocale(scope->locale);
    free(scope);
}

void cancel_scope(struct scope *scope) {
    request_stop(&scope->cancellation);
}

struct main_work {
    int (*work)(void *context);
    void *context;
    int job_status;
};

static void do_main_work(void *context) {
    struct main_work *main_work = context;
    main_work->job_status = main_work->work(main_work->context);
}

static void do_work_and_let_go(void *main_work) {
    attempt(do_main_work, main_work);
    let_go_of_all(this_thread->scope);
}

enum job_status run_in_scope(struct scope *scope, int (*work)(void *context), void *context) {
    struct main_work main_work = {.work = work, .context = context};
    run_as(&(struct thread){.scope = scope, .work = do_work_and_let_go, .context = &main_work});
    return (enum job_status)(scope->job_status ? scope->job_status : main_work.job_status);
}

void run_as(struct thread *thread) {
    struct thread *outer = this_thread; /* a caller's function may run a job of its own */
    locale_t outer_locale = uselocale(thread->scope->locale);
    this_thread = thread;
    attempt(thread->work, thread->context);
    this_thread = outer;
    uselocale(outer_locale);
}

bool attempt(void (*work)(void *context), void *context) {
    if (this_thread->scope->failure.is_requested)
        return false;
    jmp_buf way_out, *outer = this_thread->way_out;
    this_thread->way_out = &way_out;
    if (setjmp(way_out) == 0)
        work(context);
    this_thread->way_out = outer;
    return !this_thread->scope->failure.is_requested;
}

const struct caller *present_caller(void) {
    return &this_thread->scope->caller;
}

bool must_stop(void) {
    const struct scope *scope = this_thread->scope;
    return scope->cancellation.is_requested || scope->failure.is_requested;
}

void die_if_stopped(void) {
    if (must_stop())
        die_with(JOB_WAS_CANCELLED);
}

void die_if_failed(void) {
    if (this_thread->scope->failure.is_requested)
        unwind();
}

void die_of_lost_mapping(void) {
    die("a list was cut short or became unreadable while it was being read; run again when it is "
        "whole");
}

void link_newest(struct link *ring, struct link *member) {
    pthread_mutex_lock(&this_thread->scope->lock);
    *member = (struct link){.older = ring->older, .newer = ring};
    ring->older->newer = member;
    ring->older = member;
    pthread_mutex_unlock(&this_thread->scope->lock);
}

void unlink_member(struct link *member) {
    pthread_mutex_lock(&this_thread->scope->lock);
    member->older->newer = member->newer;
    member->newer->older = member->older;
    pthread_mutex_unlock(&this_thread->scope->lock);
}
