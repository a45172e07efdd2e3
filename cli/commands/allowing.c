#include "commands/allowing.h"

#include "commands/cautions.h"
#include "commands/running.h"

struct allowing {
    struct target *target;
    bool removes, has_exceptions;
    struct cautions cautions;
};

static void edit_keys(void *context, const struct question *question, struct answers *answers) {
    struct allowing *allowing = context;
    struct target *target = allowing->target;
    if (allowing->removes) {
        target->backend->unallow(target, question, answers);
    } else if (allowing->has_exceptions) {
        target->backend->allow_exception(target, question, answers);
    } else {
        warn_of_keys(&allowing->cautions, target, question);
        target->backend->allow(target, question, answers);
    }
}

static struct totals run_allowing(struct allowing *allowing, const struct lists *lists) {
    struct job job = {
        .context = allowing,
        .answer = edit_keys,
        .threads = 1,
        .skipping = {.kind = allowing->target->info.keys, .takes_exceptions_as_keys = true},
        .selected_answer = 1};
    return run_job(allowing->target, job, lists);
}

bool allow_exceptions(struct target *target, const struct buffer *exceptions) {
    if (exceptions->size == 0)
        return true;
    struct syntax syntax = {.terminator = '\n'};
    choose_format(&syntax);
    struct lists keys =
        list_of_typed_keys((bitsift_key){exceptions->bytes, exceptions->size}, syntax);
    struct totals totals =
        run_allowing(&(struct allowing){.target = target, .has_exceptions = true}, &keys);
    if (!totals.exit_status)
        warning("%s: put %s exception%s on the allowlist", target->name,
                count_phrase(totals.keys).text, totals.keys == 1 ? "" : "s");
    return !totals.exit_status;
}

int edit_allowlist(struct target *target, const struct arguments *arguments,
                   const struct lists *lists) {
    struct allowing allowing = {.target = target, .removes = GIVEN(arguments, REMOVE)};
    struct totals totals = run_allowing(&allowing, lists);
    if (GIVEN(arguments, STATS) && !totals.exit_status)
        say("%s lines, %s %s the allowlist, which now has %s keys", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, allowing.removes ? "taken off" : "put on",
            count_phrase(describe_target(target).allowed).text);
    return totals.exit_status;
}
