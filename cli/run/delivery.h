/* Waits until the next program has read all that was printed. If it leaves before that, the process
 * ends as it does for a closed pipe. */
#ifndef RUN_DELIVERY_H
#define RUN_DELIVERY_H

#include <stdbool.h>

/* False if the time is up, or a signal has been caught, with some of the output unread. */
bool await_reader_for(double seconds);

/* For the end of a run. False only after a signal, which leaves the reader one more second. */
bool await_reader(void);

#endif
