/* What a command says of itself, for the parser and for the help. */
#ifndef OPTIONS_COMMAND_H
#define OPTIONS_COMMAND_H

#include "options/job.h"

#define ANY_NUMBER SIZE_MAX

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    size_t least_operands, most_operands;
    const char *summary;  /* a sentence without its full stop */
    const char *details;  /* whole lines, or NULL */
    const char *examples; /* whole lines */

    /* Every command takes --quiet and --help besides these. */
    unsigned groups;     /* of options that it takes */
    option_mask options; /* single ones that it takes */
    option_mask except;  /* those of its groups that it does not take */
    /* It makes no set, but takes SET_OPTIONS and checks them against the saved one, so that a
     * script can give every command the same options. The help does not list them. */
    bool checks_set_options;

    /* Returns an enum job_status. */
    int (*run)(const struct job *job);
};

option_mask listed_options(const struct command *command);
option_mask accepted_options(const struct command *command);

/* A job starts as default_job, gets its options and its operands, and is then settled. Both die at
 * a mistake. The value is NULL for an option that takes none, and must outlive the job. */
void set_option(struct job *job, const struct command *command, enum option_id id,
                const char *value);
void settle_job(struct job *job, const struct command *command);

#endif
