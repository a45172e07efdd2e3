/* Threads, locks and sleeps that end when any thread of their job dies. */
#ifndef COMMON_THREADS_H
#define COMMON_THREADS_H

#include "bitsift.h"

#include <pthread.h>

struct thread;

/* NULL, with errno set, if the system has none to give. The thread that starts one must join it,
 * and does so by itself before it dies. So the work may use that thread's stack. */
struct thread *start_thread(void (*work)(void *context), void *context);
/* Does nothing with NULL. */
void join_thread(struct thread *thread);

/* Runs `work` on so many threads, of which the calling one is the first, and waits for them. If the
 * system gives fewer, the work is only slower. */
void run_on_threads(unsigned count, void (*work)(void *context), void *context);

/* For tasks that cannot die, such as the library's. Its context points to the most threads to use,
 * as an unsigned. */
bitsift_task_runner run_tasks;

/* For a lock under which a thread may die or sleep. It can have one such at a time. */
void take_lock(pthread_mutex_t *lock);
void give_up_lock(void);
/* As pthread_cond_wait with that lock. */
void sleep_on(pthread_cond_t *condition);

#endif
