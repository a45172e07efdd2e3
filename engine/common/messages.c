#include "common/messages.h"

#include "common/escapes.h"
#include "common/scope_insides.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static void tell(struct message message, const char *format,
                                                       va_list arguments) {
    char text[8192], escaped[4 * sizeof text];
    vsnprintf(text, sizeof text, format, arguments);
    escaped[escape_controls(text, strlen(text), escaped)] = '\0';
    message.text = escaped;
    present_caller()->hear(present_caller()->context, &message);
}

#define TELL(format, ...)                                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        tell((struct message){__VA_ARGS__}, format, arguments);                                    \
        va_end(arguments);                                                                         \
    } while (0)

void say(const char *format, ...) {
    TELL(format, .is_warning = false);
}

void warning(const char *format, ...) {
    TELL(format, .is_warning = true);
}

void say_of(int system_error, const char *format, ...) {
    TELL(format, .system_error = system_error);
}

static bool is_first_to_die(int job_status) {
    return atomic_compare_exchange_strong(&this_thread->scope->job_status, &(int){0}, job_status);
}

void die(const char *format, ...) {
    if (is_first_to_die(JOB_FAILED))
        TELL(format, .is_warning = false);
    unwind();
}

void die_of(int system_error, const char *format, ...) {
    if (is_first_to_die(JOB_FAILED))
        TELL(format, .system_error = system_error);
    unwind();
}

void die_of_errno(const char *subject) {
    int cause = errno;
    die_of(cause, "%s: %s", subject, strerror(cause));
}

void die_with(int job_status) {
    is_first_to_die(job_status);
    unwind();
}
