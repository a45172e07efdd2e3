/* Warnings about a run that will do what was asked, but perhaps not what was meant. */
#ifndef COMMANDS_CAUTIONS_H
#define COMMANDS_CAUTIONS_H

#include "backends/backend.h"

/* The kinds of bitsift_key_caution that a run has given so far. */
struct cautions {
    const char *given[8];
    size_t count;
    bool has_met_address;
};

/* For keys that are about to be added or allowed. Gives each kind once. */
void warn_of_keys(struct cautions *cautions, const struct target *target,
                  const struct question *question);

#endif
