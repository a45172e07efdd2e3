#include "common/failure.h"

#include <stdarg.h>
#include <stdio.h>

void fail_at(struct failure *failure, const void *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    failure->exit_status = EXIT_ERROR;
    failure->at = at;
}
