/* Where dedup and check write their records, and what they count of them. */
#ifndef JOBS_OUTPUTS_H
#define JOBS_OUTPUTS_H

#include "options/job.h"
#include "run/pipeline.h"

/* Dies if an output would destroy what the job reads. `set` may be NULL. The lists must outlive the
 * outputs. */
struct outputs open_outputs(const struct job *job, const struct lists *lists,
                            const struct lists *seen, const char *set);

/* Gives the files of --output and --dropped their names. After end_result. */
void finish_outputs(const struct job *job, struct outputs *outputs);

/* The first has the pass count into the job's result, for these lists. */
void begin_result(const struct job *job, const struct lists *lists, struct pass *pass);
void end_result(const struct job *job, const struct totals *totals);

#endif
