/* An error in the middle of the input. It cannot be reported where it is found, because other
 * threads may not yet have printed the lines before it. So it is kept until its turn comes. */
#ifndef COMMON_FAILURE_H
#define COMMON_FAILURE_H

#include "common/messages.h"

struct failure {
    int exit_status; /* 0 if nothing has failed */
    const char *at;  /* the place in the input's text that is to blame, or NULL if none is */
    char message[1024];
};

/* Fills in the failure, with EXIT_ERROR. */
PRINTF_LIKE(3) void fail_at(struct failure *failure, const void *at, const char *format, ...);

static inline bool has_failed(const struct failure *failure) {
    return failure->exit_status != 0;
}

static inline void reset_failure(struct failure *failure) {
    failure->exit_status = 0;
}

#endif
