/* A pass over texts, for a set that compares them by their words. */
#ifndef JOBS_COMPARING_H
#define JOBS_COMPARING_H

#include "backends/backend.h"
#include "run/pipeline.h"

/* Each does nothing for any other set. */
void prepare_for_texts(const struct target *target, struct pass *pass);
void remark_on_texts(const struct target *target, const struct pass *pass,
                     const struct totals *totals);

#endif
