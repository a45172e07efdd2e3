/* What every command that reads lists does around the pipeline. */
#ifndef JOBS_RUNNING_H
#define JOBS_RUNNING_H

#include "backends/backend.h"
#include "run/pipeline.h"

/* Runs the pass, in the light of the set's history and with --skip-invalid if the lists have it,
 * and says what was set aside. */
struct totals run_pass(struct target *target, struct pass pass, const struct lists *lists);

#endif
