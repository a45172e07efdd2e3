/* The step that puts together what a batch prints. */
#ifndef RUN_PRINTING_H
#define RUN_PRINTING_H

#include "run/job.h"

/* Replaces the batch's output. */
void gather_output(const struct job *job, struct batch *batch, struct ending ending);

#endif
