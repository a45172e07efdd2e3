/* check looks each key up, and prints the lines that were found, or what the options
 * ask instead. */
#include "args/command.h"
#include "backends/backend.h"
#include "commands/running.h"
#include "common/escapes.h"
#include "records/comments.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct checking {
    struct target *target;
    uint8_t selected_answer;
    bool stops_when_selected, explains;
};

/* comments.h tells why this can be decided only after the lookups. */
static void mark_comments(const struct records *records, struct answers *answers) {
    for (size_t i = 0; i < answers->count; i++) {
        if (!answers->values[i] && is_comment_if_absent(records, i)) {
            answers->values[i] = NO_ANSWER;
            answers->uncounted++;
        }
    }
}

/* Notes a line for each key: the key, the cause and the entry, with tabs between. */
static void explain_keys(struct target *target, const struct question *question,
                         struct answers *answers) {
    struct explanation explanation = {0};
    struct buffer *notes = &answers->notes;
    for (size_t i = 0; i < answers->count; i++) {
        if (answers->values[i] == NO_ANSWER)
            continue;
        bitsift_key key = question->records->keys[i];
        target->backend->explain(target, key, &explanation);
        answers->values[i] = explanation.is_found; /* the set may have changed since */
        const char *cause = bitsift_cause_name(explanation.cause);
        append_as_field(notes, key);
        append(notes, "\t", 1);
        append(notes, cause, strlen(cause));
        if (explanation.cause != BITSIFT_BY_NOTHING) {
            append(notes, "\t", 1);
            append_as_field(notes, (bitsift_key){explanation.entry.bytes, explanation.entry.size});
        }
        append(notes, &question->chunk->syntax.terminator, 1);
    }
    free(explanation.entry.bytes);
}

static void look_up(void *context, const struct question *question, struct answers *answers) {
    const struct checking *checking = context;
    checking->target->backend->look_up(checking->target, question, answers);
    if (question->records->may_hold_comments)
        mark_comments(question->records, answers);
    if (checking->explains)
        explain_keys(checking->target, question, answers);
    if (checking->stops_when_selected &&
        memchr(answers->values, checking->selected_answer, answers->count))
        answers->is_satisfied = true;
}

static enum printing printing_for(const struct arguments *arguments) {
    if (GIVEN(arguments, EXPLAIN))
        return PRINT_NOTES;
    if (GIVEN(arguments, ANSWERS))
        return PRINT_ANSWERS;
    if (GIVEN(arguments, SILENT) || GIVEN(arguments, COUNT))
        return PRINT_NOTHING;
    return PRINT_SELECTED;
}

static struct skipping skipping_for(const struct arguments *arguments, bitsift_key_kind kind) {
    /* A program that reads the answers waits for one to every line, blank ones too. */
    if (GIVEN(arguments, ANSWERS))
        return (struct skipping){.keeps_blank_lines = true};
    return (struct skipping){
        .kind = kind, .reads_senders = is_blocklist_kind(kind), .takes_exceptions_as_keys = true};
}

static int run(const struct arguments *arguments) {
    struct lists lists = lists_of(arguments, 1);
    refuse_to_write_a_list(&lists, NULL);
    struct target *target = open_target(arguments->operands[0], arguments, TO_LOOK_UP);
    struct checking checking = {.target = target,
                                .selected_answer = !GIVEN(arguments, INVERT),
                                .stops_when_selected = GIVEN(arguments, SILENT),
                                .explains = GIVEN(arguments, EXPLAIN)};
    struct job job = {.context = &checking,
                      .answer = look_up,
                      .only_looks_up = true,
                      .threads = threads_for(target, arguments),
                      .skipping = skipping_for(arguments, target->info.keys),
                      .use = BITSIFT_TO_LOOK_UP,
                      .printing = printing_for(arguments),
                      .selected_answer = checking.selected_answer};
    struct totals totals = run_job(target, job, &lists);
    close_target(target);
    if (totals.exit_status)
        return totals.exit_status;
    if (GIVEN(arguments, INVERT)) /* a line without a key is not in the set */
        totals.selected +=
            totals.remarks.asides[ASIDE_INVALID] + totals.remarks.asides[ASIDE_KEYLESS];
    if (GIVEN(arguments, COUNT) && !GIVEN(arguments, SILENT))
        printf("%" PRIu64 "\n", totals.selected);
    if (GIVEN(arguments, STATS))
        say("%s lines, %s selected, in %.2f s", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, totals.seconds);
    return totals.selected ? 0 : EXIT_NOTHING_SELECTED;
}

const struct command check_command = {
    .name = "check",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Print the lines whose key is in a set",
    .details = "Exits with 0 if a line was selected and 1 if none was, as grep does. A line that\n"
               "is no key is an error, except with --answers. A set of domains also finds the\n"
               "subdomains, the URLs and the mail addresses of each domain that it holds.\n",
    .examples = "bitsift check spam.bsf senders.txt\n"
                "bitsift check -q spam.bsf -k bob@spam.example && echo blocked\n"
                "bitsift check --explain spam.bsf -k bob@mail.spam.example\n"
                "bitsift check -v done.bsf jobs.txt | work | bitsift add done.bsf\n",
    .groups = LIST_OPTIONS,
    .options = OPTION(INVERT) | OPTION(KEY) | OPTION(COUNT) | OPTION(SILENT) | OPTION(ANSWERS) |
               OPTION(EXPLAIN),
    .checks_set_options = true,
    .run = run,
};
