/* check looks each key up, and prints the lines that were found, or what the options
 * ask instead. */
#include "jobs/check.h"

#include "common/escapes.h"
#include "jobs/jobs.h"
#include "jobs/outputs.h"
#include "jobs/running.h"
#include "records/comments.h"

struct checking {
    struct target *target;
    char terminator;
};

/* comments.h tells why a comment is known only after its lookup. */
static uint8_t decide_on_sender(const void *context, const struct answered_record *record,
                                struct buffer *rewriting) {
    (void)context, (void)rewriting;
    uint8_t verdict = verdict_of_any(record);
    bool is_comment = verdict == 0 && record->records->may_hold_comments &&
                      is_comment_if_absent(record->span, record->keys[0]);
    return is_comment ? NO_ANSWER : verdict;
}

/* Rewrites the record as a line for each key: the key, the cause and the entry, with tabs between.
 */
static uint8_t explain(const void *context, const struct answered_record *record,
                       struct buffer *rewriting) {
    const struct checking *checking = context;
    if (decide_on_sender(NULL, record, NULL) == NO_ANSWER)
        return NO_ANSWER;
    struct explanation explanation = {.entry = record->scratch};
    bool is_found = false; /* the set may have changed since the lookup */
    for (size_t i = 0; i < record->key_count; i++) {
        checking->target->backend->explain(checking->target, record->keys[i], &explanation);
        is_found |= explanation.is_found;
        const char *cause = bitsift_cause_name(explanation.cause);
        append(rewriting, &checking->terminator, i > 0);
        append_as_field(rewriting, record->keys[i]);
        append(rewriting, "\t", 1);
        append(rewriting, cause, strlen(cause));
        if (explanation.cause != BITSIFT_BY_NOTHING) {
            append(rewriting, "\t", 1);
            append_as_field(rewriting,
                            (bitsift_key){explanation.entry->bytes, explanation.entry->size});
        }
    }
    return is_found;
}

static void look_up(void *target, const struct question *question, struct answers *answers) {
    ask_target(target, VERB_LOOK_UP, question, answers);
}

static enum printing printing_for(const struct job *job) {
    if (GIVEN(job, EXPLAIN))
        return PRINT_REWRITTEN;
    if (GIVEN(job, ANSWERS))
        return PRINT_ANSWERS;
    if (GIVEN(job, SILENT) || GIVEN(job, COUNT))
        return PRINT_NOTHING;
    return PRINT_SELECTED;
}

static struct skipping skipping_for(const struct job *job, bitsift_key_kind kind) {
    /* A program that reads the answers waits for one to every line, blank ones too. */
    if (GIVEN(job, ANSWERS))
        return (struct skipping){.keeps_blank_lines = true};
    return (struct skipping){
        .kind = kind, .reads_senders = is_blocklist_kind(kind), .takes_exceptions_as_keys = true};
}

struct pass checking_pass(struct target *target, const struct job *job) {
    return (struct pass){.context = target,
                         .answer = look_up,
                         .only_looks_up = true,
                         .is_satisfied_by_one = GIVEN(job, SILENT),
                         .threads = threads_for(target, job),
                         .skipping = skipping_for(job, target->info.keys),
                         .use = BITSIFT_TO_LOOK_UP,
                         .printing = printing_for(job),
                         .selected_answer = !GIVEN(job, INVERT)};
}

int check_lists(const struct job *job, const struct lists *lists, struct outputs *outputs) {
    struct target *target = open_target(job->operands[0], job, TO_LOOK_UP);
    struct pass pass = checking_pass(target, job);
    pass.outputs = outputs;
    struct checking checking = {target, lists->syntax.terminator};
    if (GIVEN(job, EXPLAIN) || pass.skipping.reads_senders)
        pass.decider =
            (struct decider){GIVEN(job, EXPLAIN) ? explain : decide_on_sender, &checking};
    begin_result(job, lists, &pass);
    struct totals totals = run_pass(target, pass, lists);
    end_result(job, &totals);
    close_target(target);
    if (totals.job_status)
        return totals.job_status;
    die_if_stopped();
    finish_outputs(job, outputs);
    if (GIVEN(job, STATS) && !GIVEN(job, JSON))
        say("%s, %s selected, in %.2f s", counted(totals.keys, "line").text,
            count_phrase(totals.counts.kept).text, totals.seconds);
    return totals.counts.kept ? JOB_SUCCEEDED : JOB_SELECTED_NOTHING;
}

static int run(const struct job *job) {
    struct lists lists = lists_of(job, 1), no_lists = {0};
    struct outputs outputs = open_outputs(job, &lists, &no_lists, job->operands[0]);
    return check_lists(job, &lists, &outputs);
}

const struct command check_command = {
    .name = "check",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Print the lines whose key is in a set",
    .details = "Exits with 0 if a line was selected and 1 if none was, as grep does. A line that\n"
               "is no key is an error, except with --answers. A set of domains also finds the\n"
               "subdomains, the URLs and the mail addresses of each domain that it holds. A set\n"
               "made with --ngram finds each text that has any of its runs of words.\n",
    .examples = "bitsift check spam.bsf senders.txt\n"
                "bitsift check -q spam.bsf -k bob@spam.example && echo blocked\n"
                "bitsift check --explain spam.bsf -k bob@mail.spam.example\n"
                "bitsift check -v -f text tests.bsf docs.jsonl\n"
                "bitsift check -v done.bsf jobs.txt | work | bitsift add done.bsf\n",
    .groups = LIST_OPTIONS,
    .options = OPTION(INVERT) | OPTION(KEY) | OPTION(COUNT) | OPTION(SILENT) | OPTION(ANSWERS) |
               OPTION(EXPLAIN) | OPTION(OUTPUT) | OPTION(DROPPED) | OPTION(OUTPUT_DIR) |
               OPTION(FORCE) | OPTION(JSON) | OPTION(OVERLAP),
    .checks_set_options = true,
    .run = run,
};
