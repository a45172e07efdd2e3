/* The plan refuses what one machine would refuse before its first key. It also settles what a list
 * owes to those before it, which no later task can see. */
#include "backends/set_options.h"
#include "common/paths.h"
#include "common/url_rules.h"
#include "input/folders.h"
#include "input/survey.h"
#include "jobs/check.h"
#include "jobs/comparing.h"
#include "jobs/outputs.h"
#include "jobs/running.h"
#include "options/address.h"
#include "records/start.h"
#include "run/headers.h"
#include "steps/hashing.h"
#include "steps/histories.h"
#include "steps/report.h"
#include "steps/steps.h"

static const char *recipe_of(const bitsift_info *info) {
    if (bitsift_compares_texts(info))
        return copy_string(
            format_path("%s%s%s", comparison_phrase(info).text,
                        info->seed == BITSIFT_AUTO_SEED ? "" : " with the seed ",
                        info->seed == BITSIFT_AUTO_SEED ? "" : count_phrase(info->seed).text)
                .text);
    return copy_string(format_path("whole keys of the kind %s%s%s%s",
                                   bitsift_key_kind_name(info->keys),
                                   info->flags & BITSIFT_IGNORE_CASE ? " in any case" : "",
                                   info->flags & BITSIFT_URL_RULES ? " with " : "",
                                   url_rules_phrase(info->flags).text)
                           .text);
}

/* Once JSON has begun the history, more JSON changes nothing. That spares the driver from opening
 * every input of a corpus. */
static bool is_more_json(const struct lists *lists, size_t index, const struct history *history) {
    struct syntax syntax = syntax_of_list(lists, index);
    bool is_json = (syntax.framing ? syntax.framing : syntax.framing_by_name) == FRAMING_JSONL;
    return is_json && !syntax.has_header && history->is_known && history->width == 0;
}

/* Gives each list its history, and dies if their headers do not go together. */
static void follow_lists(struct lists lists, const struct pass *pass, struct history *history,
                         struct findings *findings) {
    struct batch *batch = allocate_zeroed(sizeof *batch);
    struct first_list first = {0};
    lists.syntax.skipping = pass->skipping;
    lists.syntax.history = history;
    findings->history = pack_history(history);
    for (size_t i = 0; i < lists.count; i++) {
        findings->lists[i].history = findings->history;
        if (is_more_json(&lists, i, history))
            continue;
        struct chunk *chunk = &batch->chunk;
        bool had_keys = history->has_keys;
        read_start(&lists, i, chunk, history);
        die_if_stopped();
        if (history->has_keys != had_keys || chunk->syntax.begins_history)
            findings->history = pack_history(history);
        if (i < lists.seen_count || !chunk->starts_list)
            continue;
        find_records(&chunk->syntax, chunk->text, true, &batch->records);
        place_header(&first, pass, batch);
        if (has_failed(&batch->position.failure))
            die_at_start(&batch->position.failure, chunk);
    }
}

static void plan_check(const struct job *job, const struct lists *lists, struct task *task) {
    struct target *target = open_target(job->operands[0], job, TO_LOOK_UP);
    struct pass pass = checking_pass(target, job);
    struct history history;
    pass.printing = PRINT_NOTHING;
    prepare_for_texts(target, &pass);
    recall_history(target, &pass, &history);
    follow_lists(*lists, &pass, &history, &task->findings);
    close_target(target);
}

static void plan_dedup(const struct job *job, const struct lists *lists, struct task *task) {
    struct target target = {.info = describe_hashes(job)};
    struct pass pass = {.skipping.kind = target.info.keys};
    struct history history;
    prepare_for_texts(&target, &pass);
    unpack_history(task->history, &history);
    follow_lists(*lists, &pass, &history, &task->findings);
    task->findings.recipe = recipe_of(&target.info);
    task->findings.most_keys = most_keys_of_partition(job->set.max_bytes, task->report);
}

int plan_job(const struct job *job, struct task *task) {
    size_t first = is_check(job);
    const char *set = first ? job->operands[0] : NULL;
    if (set && is_address(set))
        die("%s: a set in a server cannot be used with an executor, as it may change between two "
            "tasks; 'bitsift copy' saves it to a file",
            set);
    if (set && GIVEN(job, MEMORY))
        die("--memory is for dedup's tasks; each task of check opens the whole set");
    if (task->report)
        refuse_url(task->report);
    if (task->work_folder)
        refuse_url(task->work_folder);
    struct lists inputs = lists_in(job->operands + first, job->operand_count - first, job->syntax,
                                   (struct own_files){set, job->output_directory});
    struct lists seen = seen_lists_of(job), lists = after_seen_lists(&seen, inputs);
    struct findings *findings = &task->findings;
    findings->list_count = lists.count;
    findings->lists = allocate_zeroed(lists.count * sizeof *findings->lists);
    for (size_t i = 0; i < lists.count; i++) {
        if (!is_named_file(&lists, i))
            die("%s is no regular file, so an executor's workers cannot read it",
                list_name(lists.paths[i]));
        findings->lists[i].path = lists.paths[i];
        findings->lists[i].name = i < seen.count ? NULL : inputs.names[i - seen.count];
    }
    (set ? plan_check : plan_dedup)(job, &lists, task);
    open_outputs(job, &inputs, &seen, set);
    if (task->report)
        open_output_dir((struct output_dir_plan){.lists = &inputs,
                                                 .directory = task->report,
                                                 .seen = &seen,
                                                 .text_suffix = REPORT_SUFFIX,
                                                 .refuses_existing = !GIVEN(job, FORCE)});
    return JOB_SUCCEEDED;
}
