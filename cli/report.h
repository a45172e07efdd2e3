/* Messages on standard error, and the ways the process ends. */
#ifndef REPORT_H
#define REPORT_H

#include <stdbool.h>
#include <stddef.h>

enum { EXIT_NOTHING_SELECTED = 1, EXIT_ERROR = 2, EXIT_FULL = 3 };

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* For --quiet: no more warnings or progress. */
void silence_warnings(void);

PRINTF_LIKE(1) void say(const char *format, ...);
PRINTF_LIKE(1) void warning(const char *format, ...);
/* Exits with EXIT_ERROR. What was not committed is dropped, which is always safe. */
PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);

/* One line that is redrawn in place until the next message, or until it is given as NULL. */
bool can_show_progress(void);
void show_progress(const char *line);

/* As realloc, but dies if there is no memory. */
void *resize(void *memory, size_t size);

double seconds_now(void);

#endif
