#include "jobs/adding.h"

#include "backends/status.h"
#include "common/abilities.h"
#include "jobs/allowing.h"
#include "jobs/cautions.h"
#include "jobs/held_rules.h"

static void hash_keys(void *context, const struct records *records, struct hashes *hashes) {
    const struct adding *adding = context;
    adding->target->answerer->hash(adding->target, records, hashes);
}

/* Adds no more keys at once than may still be new, so that none past the limit enters the set. */
static void add_up_to_limit(struct adding *adding, const struct question *question,
                            struct answers *answers) {
    struct question part = *question;
    while (answers->count < question->count && adding->limit > 0) {
        size_t first = answers->count, left = question->count - first;
        part.count = first + (left < adding->limit ? left : adding->limit);
        ask_target(adding->target, adding->verb, &part, answers);
        if (has_failed(&answers->failure))
            return;
        adding->limit -= count_byte(answers->values + first, part.count - first, 1);
    }
    answers->is_satisfied = adding->limit == 0;
}

static void collect_new_values(bitsift_set *new_values, bitsift_hash *hashes,
                               const struct answers *answers) {
    size_t count = 0;
    for (size_t i = 0; i < answers->count; i++) {
        hashes[count] = hashes[i];
        count += answers->values[i];
    }
    require_success(bitsift_add_hash_batch(new_values, hashes, count, NULL, NULL), "cannot sort");
}

static void watch_for_overfill(struct adding *adding) {
    bitsift_info info = describe_target(adding->target);
    if (!info.is_overfilled)
        return;
    adding->watches_for_overfill = false;
    warning("the filter is past its capacity of %s keys; from here on, false positives are more "
            "common than %s",
            count_phrase(info.capacity).text, rate_phrase(info.error_rate).text);
}

static void add_question(struct adding *adding, const struct question *question,
                         struct answers *answers) {
    struct target *target = adding->target;
    if (adding->announces_wide_keys)
        announce_wide_keys(target, question);
    bool has_limit = adding->limit != NO_LIMIT && !question->is_from_seen_list;
    if (!has_limit && !adding->new_values && !adding->watches_for_overfill) {
        ask_target(target, adding->verb, question, answers);
        return;
    }
    /* Each of those three needs this batch's outcome before the next batch may start. So the
     * backend is not offered the turn to give up. */
    struct question exclusive = *question;
    exclusive.turn = NULL;
    if (has_limit)
        add_up_to_limit(adding, &exclusive, answers);
    else
        ask_target(target, adding->verb, &exclusive, answers);
    if (adding->new_values && !question->is_from_seen_list)
        collect_new_values(adding->new_values, question->hashes, answers);
    if (adding->watches_for_overfill)
        watch_for_overfill(adding);
}

static void add_keys(void *context, const struct question *question, struct answers *answers) {
    struct adding *adding = context;
    add_question(adding, question, answers);
    if (adding->target->is_shared)
        put_contested_aside(question->is_from_seen_list ? NULL : adding->contested,
                            question->records, answers);
}

struct pass adding_pass(struct adding *adding, struct target *target, const struct job *job,
                        enum verb verb) {
    *adding = (struct adding){.target = target, .verb = verb, .limit = job->limit};
    adding->watches_for_overfill = GIVEN(job, OVERFILL) && target->backend &&
                                   !target->info.is_overfilled &&
                                   has_abilities(target->info.structure, BITSIFT_HAS_RATE);
    return (struct pass){.context = adding,
                         .hash = target->answerer->hash ? hash_keys : NULL,
                         .answer = add_keys,
                         .backlog = target->answerer->backlog,
                         .backlog_context = target,
                         .threads = threads_for(target, job),
                         .wants_small_chunks = target->answerer->wants_small_chunks,
                         .is_satisfied_at_once = job->limit == 0,
                         .skipping.kind = target->info.keys,
                         .selected_answer = 1,
                         .aside_answer = 1,
                         .exceptions = &adding->exceptions};
}

int add_lists(struct target *target, const struct job *job, const struct lists *lists,
              uint64_t *put_back) {
    struct adding adding;
    return run_adding(adding_pass(&adding, target, job, VERB_ADD), job, lists, put_back);
}

int run_adding(struct pass pass, const struct job *job, const struct lists *lists,
               uint64_t *put_back) {
    struct adding *adding = pass.context;
    struct target *target = adding->target;
    adding->announces_wide_keys = true;
    struct totals totals = run_holding_rules(target, pass, lists);
    *put_back = 0;
    if (totals.job_status != JOB_FAILED) {
        /* In a server the allowlist can also have grown, as others may be using it. */
        uint64_t before = target->info.allowed, now = before ? describe_target(target).allowed : 0;
        *put_back = now < before ? before - now : 0;
        if (!allow_exceptions(target, &adding->exceptions))
            totals.job_status = JOB_FAILED;
    }
    if (GIVEN(job, STATS) && totals.job_status != JOB_FAILED)
        report_adding(target, &pass, totals);
    return totals.job_status;
}

void report_adding(struct target *target, const struct pass *pass, struct totals totals) {
    uint64_t new_keys = pass->selected_answer ? totals.selected : totals.keys - totals.selected;
    say("%s, %s new, %s seen before, in %.2f s", counted(totals.keys, "line").text,
        count_phrase(new_keys).text, count_phrase(totals.keys - new_keys).text, totals.seconds);
    if (target->info.flags & BITSIFT_PARAGRAPHS)
        say("%s, %s seen before", counted(totals.text_counts.paragraphs, "paragraph").text,
            count_phrase(totals.text_counts.repeated_paragraphs).text);
    if (target->answerer->summarise) {
        target->answerer->summarise(target);
        return;
    }
    bitsift_info info = describe_target(target);
    if (!has_abilities(info.structure, BITSIFT_HAS_RATE))
        say("a %s of %s bytes with %s values", bitsift_structure_name(info.structure),
            count_phrase(info.bytes).text, count_phrase(info.count).text);
    else
        say("a %s of %s bytes in %s with %s%s of %s %s, at a rate %s %s",
            bitsift_words_for(info.structure)->noun, count_phrase(info.bytes).text,
            counted(info.stages, "stage").text, info.is_count_estimated ? "an estimated " : "",
            count_phrase(info.count - info.repeats).text, count_phrase(info.capacity).text,
            what_is_counted(&info), info.is_overfilled ? "above" : "of at most",
            rate_phrase(whole_rate(&info)).text);
}
