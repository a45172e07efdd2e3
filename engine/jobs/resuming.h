/* Makes the runs of dedup --output-dir on one state add up to an unbroken run, wherever they stop.
 * Each call needs the state's lock, and dies on failure. */
#ifndef JOBS_RESUMING_H
#define JOBS_RESUMING_H

#include "backends/backend.h"

struct resuming;

/* Takes the finished inputs out of the lists, and commits a note that the run is under way. A
 * blocklist's `exceptions` are allowed only when the run ends, so each commit keeps those that are
 * waiting, and a resumed run gets them back. */
struct resuming *begin_resuming(struct target *state, const struct job *job, struct lists *lists,
                                struct output_dir *output_dir, struct buffer *exceptions);
/* Comes before each commit, which must be between two inputs. */
void note_progress_of_run(struct resuming *resuming);

/* For a run without --output-dir. Dies if the state has an unfinished run that is not given up. */
void require_no_unfinished_run(struct target *state, const struct job *job);

#endif
