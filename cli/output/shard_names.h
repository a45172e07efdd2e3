/* Where the outputs of --output-dir go. */
#ifndef OUTPUT_SHARD_NAMES_H
#define OUTPUT_SHARD_NAMES_H

#include "output/shards.h"

#include <limits.h>

struct shard_paths {
    char output[PATH_MAX];
    char draft[PATH_MAX]; /* its hidden name while it is being written */
    char
        marker[PATH_MAX]; /* release 0.2 kept an empty file there while the state lacked its keys */
};

/* The name of the output for the list at a path. It points into the path. */
const char *shard_name(const char *path);
struct shard_paths shard_paths_in(const char *directory, const char *name);

/* False only if nothing has that path. Dies if that cannot be found out. */
bool find_file(const char *path, struct stat *status);

/* Dies unless each list has an output of its own, and none of those would destroy anything. */
void check_shard_names(const struct shard_plan *plan);

/* Calls `visit` for each marker in the directory. */
void visit_markers(const char *directory,
                   void (*visit)(void *context, const struct shard_paths *paths), void *context);

#endif
