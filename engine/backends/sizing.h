/* Chooses a size for a new set when -n is not given. */
#ifndef BACKENDS_SIZING_H
#define BACKENDS_SIZING_H

#include "options/job.h"

/* The command line's options for a set, checked, with a capacity guessed from the lists if they
 * have none. A wrong guess costs only speed or memory, since such a filter grows. */
bitsift_options options_to_create(const struct job *job, const struct lists *lists,
                                  bool will_be_saved);

/* For a set that is not saved: the options of a table where that is faster, and allowed. */
bitsift_options options_to_dedup(bitsift_options options, const struct job *job);

#endif
