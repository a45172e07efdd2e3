#include "commands.h"

#include "adding.h"

#include <inttypes.h>
#include <stdio.h>

struct checking {
    struct target target;
    bitsift_info info;
};

static void look_up(void *context, struct batch *batch) {
    const struct checking *checking = context;
    struct target target = checking->target;
    if (target.remote) {
        run_on_server(batch, 0, batch->count, REMOTE_CHECK, target, checking->info);
        return;
    }
    /* A pipe can stay open for days, and should be answered from the set as it is now. */
    bitsift_status status = batch->is_live ? bitsift_refresh(target.set) : BITSIFT_OK;
    if (status >= 0)
        status = bitsift_may_contain_batch(target.set, batch->keys, batch->count, batch->answers);
    if (status < 0)
        fail_batch(batch, NULL, "%s: %s", target.name, explain_status(status));
}

static int run(const struct arguments *arguments) {
    struct lists lists = lists_of(arguments, 1);
    refuse_to_write_a_list(&lists, NULL);
    struct target target = open_target(arguments->operands[0], arguments, BITSIFT_THREAD_SAFE);
    struct checking checking = {target, describe_target(target)};
    bool is_silent = GIVEN(arguments, SILENT), answers = GIVEN(arguments, ANSWERS);
    /* A coprocess waits for an answer to every line, blank ones too. */
    bitsift_key_kind kind = answers ? BITSIFT_KEYS_TEXT : checking.info.keys;
    struct job job = {
        .context = &checking,
        .prepare = look_up,
        .threads = threads_for(target, arguments),
        .skipping = {kind, .reads_senders = kind == BITSIFT_KEYS_DOMAIN},
        .printing = answers                                ? PRINT_ANSWERS
                    : is_silent || GIVEN(arguments, COUNT) ? PRINT_NOTHING
                                                           : PRINT_SELECTED,
        .selected_answer = !GIVEN(arguments, INVERT),
        .stops_when_selected = is_silent,
    };
    struct totals totals = run_pipeline(&job, &lists);
    close_target(target);
    if (totals.exit_status)
        return totals.exit_status;
    if (GIVEN(arguments, COUNT) && !is_silent)
        printf("%" PRIu64 "\n", totals.selected);
    if (GIVEN(arguments, STATS))
        say("%s lines, %s selected, in %.2f s", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, totals.seconds);
    return totals.selected ? 0 : EXIT_NOTHING_SELECTED;
}

const struct command check_command = {
    "check",
    "SET [FILE...]",
    "Print the lines whose key is in a set",
    "Exits with 0 if a line was selected and 1 if none was, as grep does. A line that is\n"
    "not of the set's key kind is not in the set, but any sender at a listed domain is.\n"
    "\n"
    "Examples:\n"
    "  bitsift check spam.bsf senders.txt\n"
    "  bitsift check -q spam.bsf -k bob@spam.example && echo blocked\n"
    "  bitsift check -v done.bsf jobs.txt | work | bitsift add done.bsf\n",
    SET_OPTIONS | LIST_OPTIONS | OPTION(INVERT) | OPTION(KEY) | OPTION(COUNT) | OPTION(SILENT) |
        OPTION(ANSWERS),
    1,
    SIZE_MAX,
    run,
};
