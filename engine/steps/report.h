/* A report has a line of JSON for each repeat, with the earlier record that it matched. */
#ifndef STEPS_REPORT_H
#define STEPS_REPORT_H

#include "steps/answer_file.h"

#define REPORT_SUFFIX ".matches.jsonl"

/* `matches` has the first place of each of the record's hashes that had come before, and is
 * reordered. The report names the one that is there most often, and of those the earliest. */
void report_repeat(struct buffer *report, struct strings labels, struct place repeat,
                   struct place *matches, size_t count);

#endif
