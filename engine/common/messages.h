/* What a job tells its caller, and the ways in which it ends early. */
#ifndef COMMON_MESSAGES_H
#define COMMON_MESSAGES_H

#include "common/scope.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

PRINTF_LIKE(1) void say(const char *format, ...);
PRINTF_LIKE(1) void warning(const char *format, ...);
/* For a failure that has an errno behind it. */
PRINTF_LIKE(2) void say_of(int system_error, const char *format, ...);

/* Each ends the job with JOB_FAILED, as scope.h tells. Only the first thread that dies is heard.
 * What was not committed is dropped, which is always safe. */
PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);
PRINTF_LIKE(2) _Noreturn void die_of(int system_error, const char *format, ...);
_Noreturn void die_of_errno(const char *subject);

static inline void require(bool has_succeeded, const char *subject) {
    if (!has_succeeded)
        die_of_errno(subject);
}

/* As die, with any status, once the cause has been said. */
_Noreturn void die_with(int job_status);

#endif
