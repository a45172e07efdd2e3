/* Waits until the next program has read all that was printed. If it leaves before that, the job
 * ends as it does for a closed pipe. */
#ifndef RUN_DELIVERY_H
#define RUN_DELIVERY_H

#include "output/output.h"

/* False if the time is up, or the job must stop, with some of the output unread. */
bool await_reader_for(struct output *output, double seconds);

/* For the end of a run. False only after a cancellation, which leaves the reader one more second.
 */
bool await_reader(struct output *output);

#endif
