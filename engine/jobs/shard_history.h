/* The shards that a state has finished, with a digest of each one's input and output. */
#ifndef JOBS_SHARD_HISTORY_H
#define JOBS_SHARD_HISTORY_H

#include "backends/backend.h"
#include "output/ledger.h"

struct shard_history {
    struct target *state;
    struct ledger ledger;
    struct ledger_index index; /* as it was loaded */
    bool is_inverted;          /* this run writes the repeats */
};

/* Dies if the note is malformed. */
struct ledger ledger_in_note(struct target *state, const char *name);

struct shard_history load_history(struct target *state);
/* Puts it into the state's notes, for the next commit. */
void note_history(struct shard_history *history);

/* Whether the state has keys that came from none of these shards, and so may have finished more. */
bool has_unrecorded_keys(const struct shard_history *history);

/* Whether the shard, which is at `input`, is finished and has its output at `output`. Dies if the
 * state has its keys, but the input or the output is no longer what it was. */
bool is_shard_finished(const struct shard_history *history, const struct ledger_entry *shard,
                       const char *input, const char *output);
/* The shard has both of its digests. */
void record_shard(struct shard_history *history, struct ledger_entry shard, bool has_keys);

/* For two shards of one name. False if the later one is a file of its own beside the earlier. */
bool is_same_input(const struct ledger_entry *earlier, const struct ledger_entry *later);

#endif
