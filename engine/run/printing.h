/* The step that puts together what a batch prints. */
#ifndef RUN_PRINTING_H
#define RUN_PRINTING_H

#include "run/pass.h"

/* Replaces the batch's two outputs. */
void gather_output(const struct pass *pass, struct batch *batch, struct ending ending);

#endif
