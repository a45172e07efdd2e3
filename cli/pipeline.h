/* Runs a command over lists. Each thread reads a batch, finds and prepares its keys, and then takes
 * its turn, in input order, first at the set and then at the output. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include "batch.h"
#include "records.h"
#include "survey.h"

enum printing { PRINT_NOTHING, PRINT_HEADER, PRINT_SELECTED, PRINT_ANSWERS };

struct job {
    void *context;
    void (*prepare)(void *context, struct batch *batch); /* in any order, at the same time */
    void (*apply)(void *context, struct batch *batch);   /* in order; alone until it hands over */
    /* Called now and then, when all that was applied has also been written. Any may be NULL. */
    void (*checkpoint)(void *context);
    double checkpoint_seconds;

    unsigned threads;
    struct skipping skipping;
    enum printing printing;
    uint8_t selected_answer;
    bool stops_when_selected;
};

struct totals {
    int exit_status; /* of a failure, which has been reported */
    uint64_t keys, selected;
    double seconds;
};

/* Lets the next batch be applied beside this one, which must not fail from here on. */
void hand_over(void *batch);

struct totals run_pipeline(const struct job *job, const struct lists *lists);

#endif
