/* What every command that reads lists does around the pipeline. */
#ifndef JOBS_RUNNING_H
#define JOBS_RUNNING_H

#include "backends/backend.h"
#include "records/history.h"
#include "run/pipeline.h"

/* Runs the pass, in the light of the lists' history or else the set's, and with --skip-invalid if
 * the lists have it. It says what was set aside. */
struct totals run_pass(struct target *target, struct pass pass, const struct lists *lists);

/* Reads the set's history, and has the pass keep it up. */
void recall_history(struct target *target, struct pass *pass, struct history *history);

#endif
