/* A scope owns all that one job takes: memory, descriptors, threads and other libraries' objects.
 * So code in a scope need not pass a failure up call by call. It calls `die`, on any thread. That
 * tells the caller why, wakes and ends the job's other threads, and leaves run_in_scope, which lets
 * go of what was still held. Three rules follow:
 *
 * - Memory comes from memory.h. Anything else that must be given back is passed to `hold`.
 * - Threads, locks and waits that may last come from threads.h and stop.h.
 * - A function that another library calls back dies only inside `attempt`, or else that library
 * loses what it has taken for the call.
 *
 * Each of the job's threads knows its scope, so the functions of the engine do not take one. */
#ifndef COMMON_SCOPE_H
#define COMMON_SCOPE_H

#include "caller.h"

struct scope;

/* ---- For the caller ---- */

/* NULL, with errno set, on failure. */
struct scope *open_scope(const struct caller *caller);
/* Once for each scope. `work` returns an enum job_status. */
enum job_status run_in_scope(struct scope *scope, int (*work)(void *context), void *context);
/* The job ends as if its input had, but gives no unfinished file its name. Safe in a signal handler
 * and from any thread. */
void cancel_scope(struct scope *scope);
void close_scope(struct scope *scope);

/* For the handler of SIGBUS, on one of the job's threads. */
_Noreturn void die_of_lost_mapping(void);

/* ---- Inside a scope ---- */

const struct caller *present_caller(void);

/* Whether the job has been cancelled, or another of its threads has died. */
bool must_stop(void);
/* For long work that has nothing to save. Ends the job if it must stop. */
void die_if_stopped(void);

/* False if the job has failed, and then no more work is begun. Call die_if_failed once the other
 * library has returned. */
bool attempt(void (*work)(void *context), void *context);
void die_if_failed(void);

#endif
