/* What a new set takes over from the one that it replaces. */
#ifndef COMMANDS_REBUILDING_H
#define COMMANDS_REBUILDING_H

#include "backends/backend.h"

/* The command line, with the old set's options wherever it gives none. */
struct job with_old_options(const struct job *given, const struct old_set *old);

/* Once the old set is gone, if it could not be read whole. */
void say_what_was_lost(const char *name, const struct old_set *old);

/* Lets the new set remember the old one's fields, until a list brings others. */
void keep_fields(struct target *target, const struct old_set *old);

#endif
