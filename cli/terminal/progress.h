/* The progress bar of a long run, which is one line that is redrawn in place. */
#ifndef TERMINAL_PROGRESS_H
#define TERMINAL_PROGRESS_H

#include "caller.h"

void show_progress(const struct progress *progress);
/* Before anything else is written to standard error. */
void wipe_progress(void);

#endif
