/* Makes and opens sets in this process, as a job asks. The scope holds each, and each call dies on
 * failure. */
#ifndef BACKENDS_LOCAL_OPENING_H
#define BACKENDS_LOCAL_OPENING_H

#include "options/job.h"

struct opened_set {
    bitsift_set *set;
    bitsift_info info;
    struct new_file *new_file; /* or NULL */
};

/* A set in memory. */
struct opened_set create_set(const struct job *job, const struct lists *lists, bool will_be_saved);

/* With BITSIFT_WRITE among the flags, waits for another writer and says so. */
struct opened_set open_set(const char *path, const struct job *job, uint32_t flags);

/* For writing. A file that this makes goes with the scope unless it is kept. It would otherwise
 * hold the next run to the very options that an error told the user to change. */
struct opened_set open_or_create_set(const char *path, const struct job *job,
                                     const struct lists *lists);

/* Does nothing with NULL. */
void keep_new_file(struct new_file *file);

/* It counts every bit of a bitmap, so it is not for frequent use. */
bitsift_info describe_set(const bitsift_set *set);

/* Opening a set does this once. It is needed again before each batch of keys. */
void tell_time(const bitsift_set *set);

/* Dies unless the path could be that of a set's file. */
void require_file_name(const char *path);

/* For a set that was found locked. `*has_waited` starts as false. */
void await_lock(const char *path, bool *has_waited);
/* As bitsift_open, and announces any wait for the lock. */
bitsift_status open_patiently(const char *path, bitsift_options options, bitsift_set **set);

#endif
