/* Waits that can be cut short, even those for input that may never come. */
#ifndef COMMON_STOP_H
#define COMMON_STOP_H

#include <stdatomic.h>
#include <stdbool.h>

struct stop {
    atomic_bool is_requested;
    int fd; /* it becomes readable */
};

void open_stop(struct stop *stop);
void close_stop(struct stop *stop);

/* Safe in a signal handler and from any thread. */
void request_stop(struct stop *stop);
/* Whether it has been requested, or the whole job must stop. */
bool is_stopped(const struct stop *stop);

/* Says whether the descriptor can be read. The wait also ends once is_stopped is true, and after
 * the seconds unless they are 0. */
bool await_input(int fd, const struct stop *stop, double seconds);
/* Says whether it has been requested. This wait outlasts the job's cancellation. */
bool await_stop(const struct stop *stop, double seconds);
/* False, and short, if the job must stop. */
bool nap(double seconds);

#endif
