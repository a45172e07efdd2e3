/* Finds the records whose key the pass's calls would refuse, or that are no key at all, before the
 * set is asked. */
#ifndef JOBS_SCREENING_H
#define JOBS_SCREENING_H

#include "backends/backend.h"

struct judge {
    /* An empty set that refuses the same keys as the real one, which may be in a server. It is NULL
     * where the real one's refusal will do. */
    bitsift_set *set;
    const bitsift_info *info;
    bitsift_key_use use;
    bool skips_invalid;
};

/* Gives the pass a screen and a key maker if it needs them. The judge must outlive the run. */
void begin_screening(struct judge *judge, const struct target *target, const struct lists *lists,
                     struct pass *pass);

#endif
