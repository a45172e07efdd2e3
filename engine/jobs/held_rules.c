#include "jobs/held_rules.h"

#include "records/rules.h"

struct totals run_on_held_rules(struct target *target, struct pass pass, const struct buffer *held,
                                bitsift_rule_effect effect) {
    struct buffer keys = keys_of_held_rules(held, effect);
    struct syntax syntax = {.terminator = '\n'};
    choose_format(&syntax);
    struct lists list = list_of_typed_keys((bitsift_key){keys.bytes, keys.size}, syntax);
    list.typed_name = "the lists' rules";
    return keys.size ? run_pass(target, pass, &list) : (struct totals){0};
}

struct totals run_holding_rules(struct target *target, struct pass pass,
                                const struct lists *lists) {
    struct lists holding = *lists;
    holding.syntax.rule_context.holds_rules = true;
    struct totals totals = run_pass(target, pass, &holding);
    if (totals.job_status)
        return totals;
    pass.watch = NULL; /* it has seen these rules in their lists */
    struct totals late = run_on_held_rules(target, pass, pass.exceptions, BITSIFT_RULE_BLOCKS);
    totals.job_status = late.job_status;
    totals.keys += late.keys;
    totals.selected += late.selected;
    totals.seconds += late.seconds;
    return totals;
}
