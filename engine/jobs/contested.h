/* Lines whose keys another run has claimed in a shared state, and has yet to commit.
 *
 * To wait for each would tie this run to the other's reader, and two runs could wait for each
 * other. So such a line is put aside, and asked about again after each commit. It is dropped once
 * the other run has committed it, and printed if that run has failed. */
#ifndef JOBS_CONTESTED_H
#define JOBS_CONTESTED_H

#include "backends/backend.h"

struct contested {
    struct target *target;
    struct output *output;
    /* The pass's step that answers, which calls put_contested_aside. */
    void (*answer)(void *context, const struct question *question, struct answers *answers);
    void *context;
    char terminator;
    struct buffer lines;
    uint64_t count;
    uint64_t printed; /* of all that were ever put aside */
};

/* Changes each answer CONTESTED to 0. With NULL the lines count as repeats for good. */
void put_contested_aside(struct contested *contested, const struct records *records,
                         struct answers *answers);

/* For just after a commit. Says whether that has left nothing to commit or to ask about. */
bool revisit_contested(struct contested *contested);

/* For the end of the input. It leaves to a run that is alive what that has not committed in time.
 */
void await_contested(struct contested *contested);

#endif
