/* Tells one run's reader to stop, even while it waits for input that may never come. */
#ifndef INPUT_STOP_H
#define INPUT_STOP_H

#include <stdatomic.h>
#include <stdbool.h>

struct stop {
    atomic_bool is_requested;
    int wake_up[2]; /* a pipe, which a wait for input polls too */
};

void open_stop(struct stop *stop);
void close_stop(struct stop *stop);

/* Safe in a signal handler and from any thread. */
void request_stop(struct stop *stop);

#endif
