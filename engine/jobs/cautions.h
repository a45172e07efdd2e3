/* Notices of keys that are taken as they were written, but cover far more than one domain. */
#ifndef JOBS_CAUTIONS_H
#define JOBS_CAUTIONS_H

#include "backends/backend.h"

/* For keys that are about to be added or allowed. */
void announce_wide_keys(const struct target *target, const struct question *question);

#endif
