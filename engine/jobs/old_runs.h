/* What a run of release 0.2 with --output-dir has left. Its state has no notes. Instead each output
 * had a marker until its keys were committed. Each call dies on failure. */
#ifndef JOBS_OLD_RUNS_H
#define JOBS_OLD_RUNS_H

#include "backends/backend.h"
#include "output/ledger.h"

/* Whether the last commit to the state's file was made by such a release. */
bool is_from_old_release(const struct target *state);

/* For an output of such a state that has no marker. It is checked by feeding its input again, which
 * must bring no new key. With a window that cannot be done, so it is taken for finished unless the
 * input is newer. */
bool must_trust_old_output(const struct target *state, const char *input, const char *output);

bool has_marker(const char *output);
/* Dies if an output has a marker, and its input is not among those that are named. */
void refuse_forgotten_markers(const char *directory, struct ledger_index named);
_Noreturn void refuse_forgotten_output(const char *output);

/* For when the state's notes have taken their place. */
void remove_markers(const char *directory);

#endif
