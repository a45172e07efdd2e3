#include "jobs/allowing.h"

#include "jobs/cautions.h"
#include "jobs/held_rules.h"

struct allowing {
    struct target *target;
    enum verb verb;
};

static void edit_keys(void *context, const struct question *question, struct answers *answers) {
    const struct allowing *allowing = context;
    if (allowing->verb != VERB_UNALLOW)
        announce_wide_keys(allowing->target, question);
    ask_target(allowing->target, allowing->verb, question, answers);
}

static struct pass allowing_pass(struct allowing *allowing) {
    return (struct pass){.context = allowing,
                         .answer = edit_keys,
                         .threads = 1,
                         .skipping = {.kind = allowing->target->info.keys,
                                      .takes_exceptions_as_keys = true,
                                      .reads_quoted_keys = true},
                         .use =
                             allowing->verb == VERB_UNALLOW ? BITSIFT_TO_UNALLOW : BITSIFT_TO_ALLOW,
                         .selected_answer = 1};
}

bool allow_exceptions(struct target *target, const struct buffer *held) {
    struct allowing allowing = {target, VERB_ALLOW_EXCEPTION};
    struct totals totals =
        run_on_held_rules(target, allowing_pass(&allowing), held, BITSIFT_RULE_ALLOWS);
    if (totals.keys && !totals.job_status)
        warning("%s: put %s on the allowlist", target->name,
                counted(totals.keys, "exception").text);
    return !totals.job_status;
}

int edit_allowlist(struct target *target, const struct job *job, const struct lists *lists) {
    struct allowing allowing = {target, GIVEN(job, REMOVE) ? VERB_UNALLOW : VERB_ALLOW};
    struct buffer held = {0};
    struct pass pass = allowing_pass(&allowing);
    pass.exceptions = &held;
    struct totals totals = run_holding_rules(target, pass, lists);

    if (GIVEN(job, STATS) && !totals.job_status)
        say("%s, %s %s the allowlist, which now has %s", counted(totals.keys, "line").text,
            count_phrase(totals.selected).text, GIVEN(job, REMOVE) ? "taken off" : "put on",
            counted(describe_target(target).allowed, "key").text);
    return totals.job_status;
}
