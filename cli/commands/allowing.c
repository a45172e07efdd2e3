#include "commands/allowing.h"

#include "commands/cautions.h"
#include "commands/holding.h"

#include <stdlib.h>

struct allowing {
    struct target *target;
    bool removes, has_exceptions;
};

static void edit_keys(void *context, const struct question *question, struct answers *answers) {
    struct allowing *allowing = context;
    struct target *target = allowing->target;
    if (allowing->removes) {
        target->backend->unallow(target, question, answers);
        return;
    }
    announce_wide_keys(target, question);
    if (allowing->has_exceptions)
        target->backend->allow_exception(target, question, answers);
    else
        target->backend->allow(target, question, answers);
}

static struct job allowing_job(struct allowing *allowing) {
    return (struct job){.context = allowing,
                        .answer = edit_keys,
                        .threads = 1,
                        .skipping = {.kind = allowing->target->info.keys,
                                     .takes_exceptions_as_keys = true,
                                     .reads_quoted_keys = true},
                        .use = allowing->removes ? BITSIFT_TO_UNALLOW : BITSIFT_TO_ALLOW,
                        .selected_answer = 1};
}

bool allow_exceptions(struct target *target, const struct buffer *held) {
    struct allowing allowing = {.target = target, .has_exceptions = true};
    struct totals totals =
        run_on_held_rules(target, allowing_job(&allowing), held, BITSIFT_RULE_ALLOWS);
    if (totals.keys && !totals.exit_status)
        warning("%s: put %s exception%s on the allowlist", target->name,
                count_phrase(totals.keys).text, totals.keys == 1 ? "" : "s");
    return !totals.exit_status;
}

int edit_allowlist(struct target *target, const struct arguments *arguments,
                   const struct lists *lists) {
    struct allowing allowing = {.target = target, .removes = GIVEN(arguments, REMOVE)};
    struct buffer held = {0};
    struct job job = allowing_job(&allowing);
    job.exceptions = &held;
    struct totals totals = run_holding_rules(target, job, lists);
    free(held.bytes);
    if (GIVEN(arguments, STATS) && !totals.exit_status)
        say("%s lines, %s %s the allowlist, which now has %s keys", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, allowing.removes ? "taken off" : "put on",
            count_phrase(describe_target(target).allowed).text);
    return totals.exit_status;
}
