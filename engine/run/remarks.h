/* What a run says about its input: the failure, and the lines that it set aside. */
#ifndef RUN_REMARKS_H
#define RUN_REMARKS_H

#include "run/batch.h"

/* Starts as all zeros. */
struct remarks {
    uint64_t asides[ASIDE_KINDS];
    struct remark first_left_out; /* where it stands, and its text */
};

/* For each batch, in input order. */
void remark_on(struct remarks *remarks, const struct batch *batch, struct ending ending);

void report_failure(const struct batch *batch, const struct failure *failure);

#endif
