/* An error rate that the user has not chosen. */
#ifndef COMMANDS_LOOSE_RATE_H
#define COMMANDS_LOOSE_RATE_H

#include "backends/backend.h"

/* If the set's rate is looser than the default and -p did not say so. */
void check_loose_rate(const struct target *target, const struct arguments *arguments);

#endif
