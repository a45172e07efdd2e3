/* Lets a run that has something to save end in good order at SIGINT, SIGTERM or SIGHUP. */
#ifndef RUN_SIGNALS_H
#define RUN_SIGNALS_H

#include "input/stop.h"

/* From now on such a signal stops the reader of the present run, and of any later one, as if the
 * input had ended. The same signal a second time kills the process. */
void catch_signals(void);

/* The number of the signal that came, or 0. */
int caught_signal(void);

/* For the pipeline: names the present run's stop, or NULL when it is over. Only one thread may be
 * running then, so that no handler can still be using the stop. */
void direct_signals_to(struct stop *stop);

#endif
