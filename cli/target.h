/* The SET of a command that works on both a file and a server. Each call dies on failure. */
#ifndef TARGET_H
#define TARGET_H

#include "remote/remote.h"
#include "sets.h"

struct target {
    const char *name; /* NULL for a set that is only in memory */
    bitsift_set *set; /* one of these two is NULL */
    struct remote *remote;
};

/* The flags are for a file. */
struct target open_target(const char *name, const struct arguments *arguments, uint32_t flags);
struct target open_or_create_target(const char *name, const struct arguments *arguments,
                                    const struct lists *lists);
/* The set takes its name only at save_target. */
struct target create_target(const char *name, const struct arguments *arguments,
                            const struct lists *lists);
void save_target(struct target target, const struct arguments *arguments);
/* A server has taken each batch already. */
void commit_target(struct target target);
/* After a failed add or allow. */
void say_what_is_left(struct target target);
void close_target(struct target target);

bitsift_info describe_target(struct target target);

/* A server records keys before their lines are printed, so only one batch may be under way. */
unsigned threads_for(struct target target, const struct arguments *arguments);

#endif
