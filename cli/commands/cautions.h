/* Warnings about a run that will do what was asked, but perhaps not what was meant. */
#ifndef COMMANDS_CAUTIONS_H
#define COMMANDS_CAUTIONS_H

#include "backends/backend.h"

/* If the set's rate is looser than the default and -p did not say so. */
void warn_of_loose_rate(const struct target *target, const struct arguments *arguments);

/* If a new set is about to replace a file of another key kind, and the options did not say so. */
void warn_of_forgotten_kind(const char *path, const struct arguments *arguments,
                            bitsift_key_kind kind);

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
