/* Each call dies if writing the job's outputs would lose data. */
#ifndef JOBS_OUTPUT_CHECKS_H
#define JOBS_OUTPUT_CHECKS_H

#include "options/job.h"
#include "run/pass.h"

/* Before any is opened, and once all are. `set` may be NULL. */
void check_outputs(const struct job *job, const struct lists *lists, const struct lists *seen,
                   const char *set);
void refuse_to_replace_dropped(const struct job *job, const struct outputs *outputs);

/* For dedup. `has_old_keys` says that it has a state which is not empty. */
void refuse_to_lose_lines(const struct job *job, const struct outputs *outputs, bool has_old_keys);
/* For a run that skips finished inputs. */
void refuse_to_drop_anew(const struct job *job, const struct outputs *outputs);

/* Before a finished draft takes its name. The first is only for one that replaces a list. */
void require_unchanged_list(const struct output *output);
void refuse_to_empty(const struct job *job, const struct output *output, uint64_t size);

#endif
