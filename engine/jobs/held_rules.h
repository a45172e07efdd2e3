/* Passes on a blocklist whose rules may cancel each other, in any order and from list to list. */
#ifndef JOBS_HELD_RULES_H
#define JOBS_HELD_RULES_H

#include "jobs/running.h"

/* As run_pass. The rules that could be cancelled wait in `pass.exceptions`, and those that are not
 * get a second run. The exceptions are left there. */
struct totals run_holding_rules(struct target *target, struct pass pass, const struct lists *lists);

/* Runs the pass on the keys of those held rules that have this effect. */
struct totals run_on_held_rules(struct target *target, struct pass pass, const struct buffer *held,
                                bitsift_rule_effect effect);

#endif
