/* What a command asks of the pipeline: how to answer keys, and what to print. */
#ifndef RUN_JOB_H
#define RUN_JOB_H

#include "run/batch.h"

enum printing { PRINT_NOTHING, PRINT_HEADER, PRINT_SELECTED, PRINT_ANSWERS };

struct job {
    void *context;
    /* Optional. Runs on several batches at once, in any order. */
    void (*hash)(void *context, const struct records *records, struct hashes *hashes);
    /* Runs on one batch at a time, in input order, unless the job `only_looks_up`. Neither of these
     * two is called for a batch without keys. */
    void (*answer)(void *context, const struct question *question, struct answers *answers);
    bool only_looks_up;

    /* Optional. Called this often, and when the input goes idle, at a moment when every key that
     * has been answered has also been printed. */
    void (*checkpoint)(void *context);
    double checkpoint_seconds;

    unsigned threads;
    bool is_satisfied_at_once; /* it wants no key at all */
    struct skipping skipping;
    enum printing printing;
    uint8_t selected_answer;
};

#endif
