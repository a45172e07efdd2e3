/* Checks the options for making a set, against each other and against a saved set. */
#ifndef BACKENDS_SET_OPTIONS_H
#define BACKENDS_SET_OPTIONS_H

#include "options/job.h"

/* What the options would make. Dies if they conflict or ask for too much. */
bitsift_info plan_set(const bitsift_options *options);

/* Of the result, only the key kind and the flags count. Dies if those conflict. */
bitsift_info describe_keys(const bitsift_options *given);

/* Dies as plan_set does, and also if the rate would be one that nobody chose. */
void require_chosen_rate(const bitsift_options *options);

/* For a funnel that does not suit the key kind. */
_Noreturn void refuse_funnel(void);

/* Dies if an option that was given contradicts the saved set. */
void check_agreement(const char *name, const struct job *job, const bitsift_info *saved);

/* What the set compares, such as "runs of 13 words". */
struct phrase comparison_phrase(const bitsift_info *info);

#endif
