/* Runs a pass over lists. pipeline.c tells how. */
#ifndef RUN_PIPELINE_H
#define RUN_PIPELINE_H

#include "run/pass.h"
#include "run/remarks.h"

struct totals {
    int job_status;          /* of a failure, which has been reported; otherwise 0 */
    uint64_t keys, selected; /* of the records that had keys */
    struct counts counts;    /* with those that were set aside */
    struct text_counts text_counts;
    double seconds;
    struct remarks remarks;
};

/* A job may make any number of passes, one after another. */
struct totals run_pipeline(const struct pass *pass, const struct lists *lists);

#endif
