/* The pipeline job that dedup, create and add share. */
#ifndef ADDING_H
#define ADDING_H

#include "arguments.h"
#include "pipeline.h"

struct adding {
    bitsift_set *set;
    const char *path;        /* or NULL */
    bitsift_info before;     /* the set at the start */
    uint64_t limit;          /* new keys still wanted */
    bitsift_set *new_values; /* unless NULL, gets each key that is new */
    bool watches_for_overfill;
};

struct job adding_job(struct adding *adding, bitsift_set *set, const char *path,
                      const struct arguments *arguments);

/* Ends the batch at the key that a set refused. */
void fail_at_key(struct batch *batch, size_t index, bitsift_status status, bitsift_info info,
                 const char *path);

/* For --stats. */
void report_adding(const struct adding *adding, const struct job *job, struct totals totals);

#endif
