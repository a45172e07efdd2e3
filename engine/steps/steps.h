/* The steps that task.h describes. Each returns a job status. */
#ifndef STEPS_STEPS_H
#define STEPS_STEPS_H

#include "options/job.h"
#include "steps/task.h"

/* Dies at an option that cannot go with them, and gives the reason. */
void refuse_options_for_tasks(const struct job *job);

int run_task(struct job *job, struct task *task);

int plan_job(const struct job *job, struct task *task);
int deal_keys(const struct job *job, const struct lists *lists, struct task *task);
int settle_partition(const struct task *task);
int write_outputs(const struct job *job, const struct lists *lists, const struct task *task);

/* What fits in a task's memory. */
uint64_t most_keys_of_partition(uint64_t memory, bool has_report);

static inline bool is_check(const struct job *job) {
    return strcmp(job->command, "check") == 0;
}

#endif
