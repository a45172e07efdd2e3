#include "run/signals.h"

#include <signal.h>
#include <stddef.h>

static atomic_int caught;
static struct stop *_Atomic present_stop;

static void on_signal(int number) {
    caught = number;
    struct stop *stop = present_stop;
    if (stop)
        request_stop(stop);
}

void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* nohup has SIGHUP ignored, and it must stay so. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int caught_signal(void) {
    return caught;
}

void direct_signals_to(struct stop *stop) {
    present_stop = stop;
    if (stop && caught)
        request_stop(stop);
}
