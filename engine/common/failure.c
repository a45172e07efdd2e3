#include "common/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fail_at(struct failure *failure, const void *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    failure->job_status = JOB_FAILED;
    failure->system_error = 0;
    failure->at = at;
}

void fail_of_errno(struct failure *failure, const char *subject) {
    int cause = errno;
    fail_at(failure, NULL, "%s: %s", subject, strerror(cause));
    failure->system_error = cause;
}
