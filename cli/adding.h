/* The pipeline job that dedup, create and add share. */
#ifndef ADDING_H
#define ADDING_H

#include "arguments.h"
#include "cautions.h"
#include "pipeline.h"
#include "target.h"

struct adding {
    struct target target;
    bitsift_info before;     /* the set at the start */
    uint64_t limit;          /* new keys still wanted */
    bitsift_set *new_values; /* unless NULL, gets each key that is new */
    bitsift_relay *relay;    /* during run_adding, unless the set is in a server */
    bool watches_for_overfill;
    struct cautions cautions;
};

struct job adding_job(struct adding *adding, struct target target,
                      const struct arguments *arguments);

struct totals run_adding(const struct job *job, const struct lists *lists);

/* Ends the batch at the key that a set refused. */
void fail_at_key(struct batch *batch, size_t index, bitsift_status status, bitsift_info info,
                 const char *path);

/* Sends some of a batch's keys to a server. Says whether all were answered. */
bool run_on_server(struct batch *batch, size_t first, size_t count, enum remote_verb verb,
                   struct target target, bitsift_info info);

/* For --stats. */
void report_adding(const struct adding *adding, const struct job *job, struct totals totals);

#endif
