#ifndef RUN_THREADS_H
#define RUN_THREADS_H

#include "bitsift.h"

/* Runs `work` on so many threads, of which the calling one is the first, and waits for them. If the
 * system gives fewer, the work is only slower. */
void run_on_threads(unsigned count, void *(*work)(void *context), void *context);

/* Its context points to the most threads to use, as an unsigned. */
bitsift_task_runner run_tasks;

#endif
