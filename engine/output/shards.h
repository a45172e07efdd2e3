/* The outputs of --output-dir: one file for each list, with its name, its compression and its
 * permissions. Each is a draft until it is whole. Each call dies on failure. */
#ifndef OUTPUT_SHARDS_H
#define OUTPUT_SHARDS_H

#include "input/lists.h"
#include "output/draft.h"

struct shard_plan {
    const struct lists *lists; /* some may still be dropped before the first output is written */
    const char *directory;
    /* No output may take the place of one of these. The two paths may be NULL. */
    const struct lists *seen;
    const char *set, *dropped;
    const char
        *text_suffix; /* unless NULL, each output is plain text, and has this after its name */
    const char *draft_suffix; /* as in struct draft_plan */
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
struct written_shard {
    size_t list;
    struct shard_keys keys;
    struct digest digest;
};

/* Says whether it is to take its name. If not, the file that has the name stays. */
typedef bool shard_judge(void *context, const struct written_shard *shard);
void set_shard_judge(struct shards *shards, shard_judge *judge, void *context);

/* These two are for one list after another. */
void write_shard(struct shards *shards, size_t list, const char *bytes, size_t size,
                 struct shard_keys keys);
/* When this returns, the output is on the disk. */
void finish_shard(struct shards *shards);

/* Whether each list has its output. */
bool are_shards_finished(const struct shards *shards);

#endif
