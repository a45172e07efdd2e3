/* Runs a job over lists. pipeline.c tells how. */
#ifndef RUN_PIPELINE_H
#define RUN_PIPELINE_H

#include "run/job.h"
#include "run/remarks.h"

struct totals {
    int exit_status; /* of a failure, which has been reported; otherwise 0 */
    uint64_t keys, selected;
    double seconds;
    struct remarks remarks;
};

/* A process may make any number of runs, one after another. */
struct totals run_pipeline(const struct job *job, const struct lists *lists);

#endif
