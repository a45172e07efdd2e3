/* What the tool prints of a job's result: the count of -c, and --stats as JSON. */
#ifndef TERMINAL_RESULTS_H
#define TERMINAL_RESULTS_H

#include "options/job.h"

void print_result(const struct job *job, int job_status);

#endif
