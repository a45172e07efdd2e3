/* Jobs on a blocklist whose rules may cancel each other, in any order and from list to list. */
#ifndef COMMANDS_HOLDING_H
#define COMMANDS_HOLDING_H

#include "commands/running.h"

/* As run_job. The rules that could be cancelled wait in `job.exceptions`, and those that are not
 * get a second run. The exceptions are left there. */
struct totals run_holding_rules(struct target *target, struct job job, const struct lists *lists);

/* Runs the job on the keys of those held rules that have this effect. */
struct totals run_on_held_rules(struct target *target, struct job job, const struct buffer *held,
                                bitsift_rule_effect effect);

#endif
