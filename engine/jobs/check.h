/* The parts of check that also serve a job on many machines. */
#ifndef JOBS_CHECK_H
#define JOBS_CHECK_H

#include "backends/backend.h"

/* It still lacks its outputs. */
struct pass checking_pass(struct target *target, const struct job *job);

/* The set is the job's first operand. Returns a job status. */
int check_lists(const struct job *job, const struct lists *lists, struct outputs *outputs);

#endif
