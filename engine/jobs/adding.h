/* The pass that dedup, create and add share: adding the keys of lists to a set. */
#ifndef JOBS_ADDING_H
#define JOBS_ADDING_H

#include "jobs/contested.h"
#include "jobs/running.h"

struct adding {
    struct target *target;
    struct output *output; /* of a dedup */
    enum verb verb;
    uint64_t limit;          /* how many more new keys are wanted */
    bitsift_set *new_values; /* unless NULL, a bitmap that gets each key that is new */
    /* dedup's notes, which must be put before each commit. */
    struct resuming *resuming; /* or NULL */
    bool is_appending;

    bool watches_for_overfill;
    bool announces_wide_keys;
    struct buffer exceptions;    /* the rules that wait for the lists' end */
    struct contested *contested; /* unless NULL, gets the lines that another run has claimed */
};

/* Fills in `adding`, which is the pass's context. The pass selects new keys and prints nothing. */
struct pass adding_pass(struct adding *adding, struct target *target, const struct job *job,
                        enum verb verb);

/* Runs that pass as it is, with --stats, and then allows the lists' exceptions. Returns a job
 * status. `put_back` gets how many keys the adding took off the allowlist. */
int add_lists(struct target *target, const struct job *job, const struct lists *lists,
              uint64_t *put_back);
/* The same, for a pass from adding_pass that the caller has extended. */
int run_adding(struct pass pass, const struct job *job, const struct lists *lists,
               uint64_t *put_back);

/* For --stats. */
void report_adding(struct target *target, const struct pass *pass, struct totals totals);

#endif
