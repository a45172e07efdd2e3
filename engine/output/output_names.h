/* Where the outputs of --output-dir may go. */
#ifndef OUTPUT_OUTPUT_NAMES_H
#define OUTPUT_OUTPUT_NAMES_H

#include "output/output_dir.h"

/* Release 0.2 kept an empty hidden file beside an output while the state lacked its keys. */
#define MARKER_SUFFIX ".bitsift-new"

struct path path_of_output(const struct output_dir_plan *plan, size_t list);

/* Dies unless each list has an output of its own, and none of those would destroy anything. */
void check_output_names(const struct output_dir_plan *plan);

#endif
