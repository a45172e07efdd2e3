#include "commands/allowing.h"

#include "commands/cautions.h"
#include "run/pipeline.h"

struct allowing {
    struct target *target;
    bool removes;
    struct cautions cautions;
};

static void edit_keys(void *context, const struct question *question, struct answers *answers) {
    struct allowing *allowing = context;
    struct target *target = allowing->target;
    if (allowing->removes) {
        target->backend->unallow(target, question, answers);
    } else {
        warn_of_keys(&allowing->cautions, target, question);
        target->backend->allow(target, question, answers);
    }
}

int edit_allowlist(struct target *target, const struct arguments *arguments,
                   const struct lists *lists) {
    struct allowing allowing = {.target = target, .removes = GIVEN(arguments, REMOVE)};
    struct job job = {.context = &allowing,
                      .answer = edit_keys,
                      .threads = 1,
                      .skipping.kind = target->info.keys,
                      .selected_answer = 1};
    struct totals totals = run_pipeline(&job, lists);
    if (GIVEN(arguments, STATS) && !totals.exit_status)
        say("%s lines, %s %s the allowlist, which now has %s keys", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, allowing.removes ? "taken off" : "put on",
            count_phrase(describe_target(target).allowed).text);
    return totals.exit_status;
}
