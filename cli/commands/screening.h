/* Finds the records whose key the job's calls would refuse, or that are no key at all, before the
 * set is asked. */
#ifndef COMMANDS_SCREENING_H
#define COMMANDS_SCREENING_H

#include "backends/backend.h"

struct judge {
    /* An empty set that refuses the same keys as the real one, which may be in a server. It is NULL
     * where the real one's refusal will do. */
    bitsift_set *set;
    const bitsift_info *info;
    bitsift_key_use use;
    bool skips_invalid, spells_out_names;
};

/* Gives the job a screen if it needs one. The judge must outlive the run. */
void begin_screening(struct judge *judge, const struct target *target, const struct lists *lists,
                     struct job *job);
void end_screening(struct judge *judge);

#endif
