#include "report.h"

#include "undo.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static bool is_quiet;
static atomic_bool progress_is_shown;

void silence_warnings(void) {
    is_quiet = true;
}

bool can_show_progress(void) {
    return !is_quiet && isatty(STDERR_FILENO);
}

void show_progress(const char *line) {
    if (atomic_exchange(&progress_is_shown, line != NULL) || line)
        fprintf(stderr, "\r%s\033[K", line ? line : "");
}

__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list arguments) {
    char message[8192];
    vsnprintf(message, sizeof message, format, arguments);
    show_progress(NULL);
    fprintf(stderr, "bitsift: %s\n", message);
}

#define PRINT_MESSAGE(format)                                                                      \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        print_message(format, arguments);                                                          \
        va_end(arguments);                                                                         \
    } while (0)

void say(const char *format, ...) {
    PRINT_MESSAGE(format);
}

void warning(const char *format, ...) {
    if (!is_quiet)
        PRINT_MESSAGE(format);
}

void die(const char *format, ...) {
    PRINT_MESSAGE(format);
    remove_new_file();
    _exit(EXIT_ERROR); /* other threads may still be at work */
}

void *resize(void *memory, size_t size) {
    memory = realloc(memory, size ? size : 1);
    if (!memory)
        die("not enough memory");
    return memory;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
