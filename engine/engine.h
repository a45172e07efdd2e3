/* The engine runs jobs on lists of records. It never exits, prints or handles a signal, and jobs
 * share nothing, so several can run at once in one process.
 *
 *     struct scope *scope = open_scope(&caller);
 *     struct setting settings[] = {{"field", "text"}, {"exact", NULL}, {"output-dir", "out"}};
 *     const char *operands[] = {"corpus"};
 *     struct description description = {"dedup", settings, 3, operands, 1, NULL};
 *     struct result result;
 *     enum job_status status = run_job(scope, &description, &result);
 *     close_scope(scope);
 *
 * common/scope.h has the calls that open, cancel and close a scope. */
#ifndef ENGINE_H
#define ENGINE_H

#include "common/scope.h"
#include "options/address.h"
#include "steps/task.h"

/* An option of options/option_table.h by its long name, with its value as the tool takes it. */
struct setting {
    const char *option, *value;
};

struct description {
    const char *command; /* "dedup" or "check" */
    const struct setting *settings;
    size_t setting_count;
    const char *const *operands;
    size_t operand_count;
    struct task *task; /* unless NULL, only this part of the job is done */
};

/* Returns when the job has ended, with its threads, files and locks given back. */
enum job_status run_job(struct scope *scope, const struct description *description,
                        struct result *result);

/* In place of a job, for a caller that has its own client for a server. It fails if the text is a
 * malformed or mistyped address, and leaves the host NULL if it is none. */
enum job_status read_address(struct scope *scope, const char *text, struct address *address);

#endif
