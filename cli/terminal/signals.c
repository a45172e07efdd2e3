#include "terminal/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int caught;
static struct scope *_Atomic scope_to_cancel;

/* It comes on the thread that touched the page, in the middle of comparing or copying text. */
static void on_lost_page(int number) {
    (void)number;
    die_of_lost_mapping();
}

void turn_signals_into_errors(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_page, .sa_flags = SA_NODEFER},
              NULL);
}

static void on_signal(int number) {
    caught = number;
    struct scope *scope = scope_to_cancel;
    if (scope)
        cancel_scope(scope);
}

void cancel_at_signals(struct scope *scope) {
    scope_to_cancel = scope;
    if (!scope)
        return;
    struct sigaction action = {.sa_handler = on_signal,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* nohup has SIGHUP ignored, and it must stay so. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void exit_by_signal(enum job_status job_status) {
    int number = job_status == JOB_LOST_ITS_READER ? SIGPIPE : caught;
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); /* reached only if the signal is blocked */
}
