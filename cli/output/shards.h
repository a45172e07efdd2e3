/* The outputs of --output-dir: one file for each list, with its name, its compression and its
 * permissions. Each is written under a hidden name, and takes its own only when it is whole. Each
 * call dies on failure. */
#ifndef OUTPUT_SHARDS_H
#define OUTPUT_SHARDS_H

#include "input/lists.h"

struct shard_plan {
    const struct lists *lists; /* some may still be dropped before the first output is written */
    const char *directory;
    const char *state; /* its path, or NULL */
    bool refuses_existing;
    unsigned threads;
};

struct shards;

/* Checks every name, and then makes the directory. */
struct shards *open_shards(struct shard_plan plan);

/* What a list, or a piece of it, had. */
struct shard_keys {
    bool has_any, has_new;
};

/* An output that is whole, and still has its hidden name. */
struct draft {
    size_t list;
    struct shard_keys keys;
    struct digest digest;
};

/* Says whether a draft is to take its name. If not, the file that has the name stays. */
typedef bool draft_judge(void *context, const struct draft *draft);
void set_draft_judge(struct shards *shards, draft_judge *judge, void *context);

/* These two are for one list after another. */
void write_shard(struct shards *shards, size_t list, const char *bytes, size_t size,
                 struct shard_keys keys);
/* When this returns, the output is on the disk. */
void finish_shard(struct shards *shards);

/* Whether each list has its output. */
bool are_shards_finished(const struct shards *shards);

/* Removes an output that is unfinished. */
void close_shards(struct shards *shards);

#endif
