/* The outputs of --output-dir: one file for each list, with its name and its compression. Each is
 * written under a hidden name, and takes its own only when it is whole. Each call dies
 * on failure. */
#ifndef OUTPUT_SHARDS_H
#define OUTPUT_SHARDS_H

#include "input/lists.h"

/* What becomes of a file that is already where an output goes. */
enum existing_outputs {
    REFUSE_EXISTING,
    REPLACE_EXISTING,
    /* An earlier run with the same state wrote it. It stays if the list now has no new key, or if
     * it is what this run would write. Anything else is refused. */
    RESUME_EXISTING,
};

struct shard_plan {
    const struct lists *lists;
    const char *directory;
    const char *state; /* its path, or NULL */
    enum existing_outputs existing;
    unsigned threads;
};

struct shards;

/* Checks every name, and then makes the directory. */
struct shards *open_shards(struct shard_plan plan);

/* For a run with a state, once it holds the state's lock. Dies if an output that is not this run's
 * has keys that were never committed. */
void refuse_forgotten_shards(const struct shards *shards);

/* What a piece of a list had. */
struct shard_keys {
    bool has_any, has_new;
};

/* These two are for one list after another. */
void write_shard(struct shards *shards, size_t list, const char *bytes, size_t size,
                 struct shard_keys keys);
/* When this returns, the output is on the disk. */
void finish_shard(struct shards *shards);

/* The state now has the keys of all the finished outputs. */
void note_commit(struct shards *shards);

/* Whether each list has its output. */
bool are_shards_finished(const struct shards *shards);

/* Removes an output that is unfinished. */
void close_shards(struct shards *shards);

#endif
