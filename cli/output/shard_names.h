/* Where the outputs of --output-dir go. */
#ifndef OUTPUT_SHARD_NAMES_H
#define OUTPUT_SHARD_NAMES_H

#include "output/shards.h"

#include <limits.h>

struct shard_paths {
    char output[PATH_MAX];
    char draft[PATH_MAX];  /* its hidden name while it is being written */
    char marker[PATH_MAX]; /* an empty file, which is there while the state lacks its keys */
};

struct shard_paths shard_paths_for(const struct shard_plan *plan, size_t list);

/* Dies unless each list has an output of its own, and none of those would destroy anything. */
void check_shard_names(const struct shard_plan *plan);

/* Dies if the directory has an output with a marker, and its list is not among the plan's. */
void check_markers(const struct shard_plan *plan);

#endif
