/* Finds the records whose key is not of the set's kind, before the set is asked. */
#ifndef COMMANDS_SCREENING_H
#define COMMANDS_SCREENING_H

#include "backends/backend.h"

/* An empty set that refuses the same keys as the real one, which may be in a server. */
struct judge {
    bitsift_set *set;
    const bitsift_info *info;
};

/* Gives the job a screen if it needs one. The judge must outlive the run. */
void begin_screening(struct judge *judge, const struct target *target, const struct lists *lists,
                     struct job *job);
void end_screening(struct judge *judge);

#endif
