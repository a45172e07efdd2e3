/* The pass that allow and create share: changing a filter's allowlist. */
#ifndef JOBS_ALLOWING_H
#define JOBS_ALLOWING_H

#include "backends/backend.h"

/* Puts the lists' keys on the allowlist or, with --remove, takes them off. Returns a
 * job status. */
int edit_allowlist(struct target *target, const struct job *job, const struct lists *lists);

/* Puts the exceptions of blocklists on the allowlist, and says so. This follows all the adding, so
 * that an exception holds wherever it stands. False after a failure, which has been reported. */
bool allow_exceptions(struct target *target, const struct buffer *held);

#endif
