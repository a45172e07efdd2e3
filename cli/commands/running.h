/* What every command that reads lists does around the pipeline. */
#ifndef COMMANDS_RUNNING_H
#define COMMANDS_RUNNING_H

#include "backends/backend.h"
#include "run/pipeline.h"

/* Runs the job, in the light of the set's history and with --skip-invalid if the lists have it, and
 * says what was set aside. */
struct totals run_job(struct target *target, struct job job, const struct lists *lists);

#endif
