/* Carries the keys that the user allowed from a set to the one that replaces it. */
#ifndef COMMANDS_INHERITING_H
#define COMMANDS_INHERITING_H

#include "backends/backend.h"

/* Publishes the target with those keys, as they are when the old set goes. Says whether it did. It
 * sets `*job_status` if a key does not fit, which in a server may show only afterwards. */
bool publish_with_allowed_keys(struct target *target, const struct job *job, int *job_status);

#endif
