/* The tool as the engine's caller: messages and progress on standard error. */
#ifndef TERMINAL_TERMINAL_H
#define TERMINAL_TERMINAL_H

#include "common/scope.h"

extern const struct caller terminal;

/* For --quiet: no more warnings or progress. */
void silence_warnings(void);

/* For what went through stdio. Dies on failure. */
void flush_output(void);

#endif
