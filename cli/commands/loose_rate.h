/* An error rate that the user has not chosen. */
#ifndef COMMANDS_LOOSE_RATE_H
#define COMMANDS_LOOSE_RATE_H

#include "backends/backend.h"

/* Dies if the set has an unchosen_rate that -p does not accept. */
void check_loose_rate(const struct target *target, const struct arguments *arguments);

#endif
