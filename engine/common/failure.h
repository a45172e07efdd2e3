/* An error in the middle of the input. It cannot be reported where it is found, because other
 * threads may not yet have printed the lines before it. So it is kept until its turn comes. */
#ifndef COMMON_FAILURE_H
#define COMMON_FAILURE_H

#include "common/messages.h"

struct failure {
    int job_status;   /* 0 if nothing has failed */
    int system_error; /* the errno behind it, or 0 */
    const char *at;   /* the place in the input's text that is to blame, or NULL if none is */
    char message[1024];
};

/* Fills in the failure, with JOB_FAILED. */
PRINTF_LIKE(3) void fail_at(struct failure *failure, const void *at, const char *format, ...);

void fail_of_errno(struct failure *failure, const char *subject);

static inline bool has_failed(const struct failure *failure) {
    return failure->job_status != 0;
}

static inline void reset_failure(struct failure *failure) {
    failure->job_status = 0;
}

#endif
