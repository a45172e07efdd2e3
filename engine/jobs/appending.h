/* For a run with a state or a seen list that prints onto the end of a file. A crash can leave half
 * a record there. The next one would be joined to it, and so be in the state but not in the file.
 */
#ifndef JOBS_APPENDING_H
#define JOBS_APPENDING_H

#include "backends/backend.h"

/* Makes the file end with a whole record, or dies. Returns true if it has also committed a note
 * that this run is printing there. No key may have been added yet. */
bool begin_appending(struct target *target, struct output *output, const struct syntax *syntax);

/* After that, one of these comes before each commit: the second before the last. */
void note_end_of_output(struct target *target, const struct output *output);
void end_appending(struct target *target);

#endif
