/* Warnings about a run that will do what was asked, but perhaps not what was meant. */
#ifndef CAUTIONS_H
#define CAUTIONS_H

#include "arguments.h"
#include "target.h"

/* If the set's rate is looser than the default and -p did not say so. */
void warn_of_loose_rate(struct target target, const struct arguments *arguments);

#endif
