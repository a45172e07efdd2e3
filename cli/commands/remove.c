/* remove commits once, at the end, so that a bad line leaves a file as it was. */
#include "backends/backend.h"
#include "common/abilities.h"
#include "jobs/held_rules.h"
#include "options/command.h"
#include "records/rules.h"

static void remove_keys(void *target, const struct question *question, struct answers *answers) {
    ask_target(target, VERB_REMOVE, question, answers);
}

static void report_exceptions(const struct target *target, const struct buffer *held) {
    struct buffer keys = keys_of_held_rules(held, BITSIFT_RULE_ALLOWS);
    uint64_t count = keys.size ? count_byte(keys.bytes, keys.size, '\n') : 0;
    if (count)
        warning("%s: passed over %s; 'bitsift allow --remove' takes keys off the allowlist",
                target->name, counted(count, "exception").text);
}

static void report(struct target *target, const struct job *job, struct totals totals) {
    uint64_t absent = totals.keys - totals.selected;
    /* Only in a filter can that do harm. */
    if (absent && has_abilities(target->info.structure, BITSIFT_HAS_RATE))
        warning("%s: %s key%s not in the set; remove only keys that were added, as any other can "
                "take one of them out by mistake",
                target->name, count_phrase(absent).text, absent == 1 ? " was" : "s were");
    if (GIVEN(job, STATS))
        say("%s, %s removed, %s not in the set, in %.2f s", counted(totals.keys, "line").text,
            count_phrase(totals.selected).text, count_phrase(absent).text, totals.seconds);
}

static int run(const struct job *job) {
    struct lists lists = lists_of(job, 1);
    struct target *target = open_target(job->operands[0], job, TO_CHANGE);
    if (has_abilities(target->info.structure, BITSIFT_FORGETS))
        die("%s: a filter with a window cannot remove keys; 'bitsift allow' makes it forget them, "
            "so that they are new when they next come",
            target->name);
    if (!has_abilities(target->info.structure, BITSIFT_REMOVES))
        die("%s: a Bloom filter cannot remove keys, as they share its bits; hide a few with "
            "'bitsift allow', or create the set with --layout table",
            target->name);
    struct buffer held = {0};
    struct pass pass = {.context = target,
                        .answer = remove_keys,
                        .threads = threads_for(target, job),
                        .skipping.kind = target->info.keys,
                        .use = BITSIFT_TO_REMOVE,
                        .selected_answer = 1,
                        .exceptions = &held};
    struct totals totals = run_holding_rules(target, pass, &lists);
    if (totals.job_status) {
        say_what_is_left(target);
    } else {
        commit_target(target);
        report_exceptions(target, &held);
        report(target, job, totals);
    }
    close_target(target);
    return totals.job_status;
}

const struct command remove_command = {
    .name = "remove",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Remove keys from a fingerprint table or a bitmap",
    .details = "In a fingerprint table, a removal undoes one add, so a key added twice needs two.\n"
               "Remove only keys that were added: any other can take one of them out, with a\n"
               "chance of at most the error rate. After a bad line the set is as it was.\n",
    .examples = "bitsift create --layout table users.bsf users.txt\n"
                "bitsift remove users.bsf closed.txt\n"
                "bitsift remove ids.bsf -k 42\n",
    .groups = LIST_OPTIONS,
    .options = OPTION(KEY),
    .checks_set_options = true,
    .run = run,
};
