/* What signals do to the tool's job. */
#ifndef TERMINAL_SIGNALS_H
#define TERMINAL_SIGNALS_H

#include "common/scope.h"

/* Makes errors of those that a closed pipe, a file size limit and a lost mapping would raise. */
void turn_signals_into_errors(void);

/* From now on SIGINT, SIGTERM and SIGHUP cancel the scope, unless it is NULL. The same signal a
 * second time kills the process. */
void cancel_at_signals(struct scope *scope);

/* For a job that was cancelled or lost its reader. Ends the process as that signal does by default,
 * so that the shell can tell the cause. */
_Noreturn void exit_by_signal(enum job_status job_status);

#endif
