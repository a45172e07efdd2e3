/* What a new set takes over from the one that it replaces. */
#ifndef COMMANDS_REBUILDING_H
#define COMMANDS_REBUILDING_H

#include "backends/backend.h"

/* The command line, with the old set's options wherever it gives none. */
struct arguments with_old_options(const struct arguments *given, const struct old_set *old);

/* Puts the keys that the user allowed in the old set on the target's allowlist, as they are now.
 * Returns an exit status. */
int keep_allowed_keys(struct target *target, const struct arguments *arguments);

/* Once the old set is gone, if it could not be read whole. */
void say_what_was_lost(const char *name, const struct old_set *old);

/* Lets the new set remember the old one's fields, until a list brings others. */
void keep_fields(struct target *target, const struct old_set *old);

#endif
