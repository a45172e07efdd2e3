/* The inputs that a state has finished, with a digest of each and of its output. */
#ifndef JOBS_FINISHED_INPUTS_H
#define JOBS_FINISHED_INPUTS_H

#include "backends/backend.h"
#include "output/ledger.h"

struct finished_inputs {
    struct target *state;
    struct ledger ledger;
    struct ledger_index index; /* as it was loaded */
    bool is_inverted;          /* this run writes the repeats */
};

/* Dies if the note is malformed. */
struct ledger ledger_in_note(struct target *state, const char *name);

struct finished_inputs load_finished_inputs(struct target *state);
/* Puts it into the state's notes, for the next commit. */
void note_finished_inputs(struct finished_inputs *done);

/* Whether the state has keys that came from none of these inputs, and so may have finished more. */
bool has_unrecorded_keys(const struct finished_inputs *done);

/* Whether the entry, whose file is at `input`, is finished and has its output at `output`. Dies if
 * the state has its keys, but the input or the output is no longer what it was. */
bool is_input_finished(const struct finished_inputs *done, const struct ledger_entry *entry,
                       const char *input, const char *output);
/* The entry has both of its digests. */
void record_finished_input(struct finished_inputs *done, struct ledger_entry entry, bool has_keys);

/* For two inputs of one name. False if the later one is a file of its own beside the earlier. */
bool is_same_input(const struct ledger_entry *earlier, const struct ledger_entry *later);

#endif
