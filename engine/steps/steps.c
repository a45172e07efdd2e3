#include "steps/steps.h"

#include "steps/histories.h"

enum { USUAL_MEMORY = 1000 * 1000 * 1000, LEAST_MEMORY = 1000 * 1000 };

void refuse_options_for_tasks(const struct job *job) {
    const struct {
        option_mask options;
        const char *reason;
    } refusals[] = {
        {OPTION(STATE) | OPTION(CHECKPOINT) | OPTION(GIVE_UP),
         "as tasks that share a set would keep other copies in each run; keep a work_dir, and give "
         "it as earlier= to the next job"},
        {OPTION(OUTPUT) | OPTION(SORT), "as tasks cannot share one output; use --output-dir"},
        {OPTION(DROPPED), "as tasks cannot share one output; a second job that turns -v over "
                          "writes the dropped records, and dedup's report= names them"},
        {OPTION(LIMIT), "as no task knows how many records the others have kept"},
        {OPTION(WINDOW) | OPTION(WINDOW_KEYS) | OPTION(REFRESH),
         "as a window needs to get the keys one after another"},
        {OPTION(EXACT) | OPTION(TEMP_DIR),
         "as tasks exchange hashes and not keys; leave it out, since those are as long as the "
         "default dedup's"},
        {OPTION(BITMAP), "as the job has no set; --keys int compares integers"},
        {OPTION(CAPACITY) | OPTION(ERROR_RATE) | OPTION(NO_GROW) | OPTION(OVERFILL) |
             OPTION(LAYOUT) | OPTION(BITS) | OPTION(HASHES),
         "as the job has no filter to size; it keeps every hash, and needs at most -m in a task"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        if (job->given & refusals[i].options)
            die("%s cannot be used with an executor, %s",
                option_phrase(first_option(job->given & refusals[i].options)).text,
                refusals[i].reason);
    if (job->has_random_seed)
        die("--seed random cannot be used with an executor, as all tasks must hash alike; give a "
            "number");
    if (!job->output_directory)
        die("an executor needs --output-dir, a folder that every worker reaches");
}

static struct lists lists_of_task(const struct job *job, const struct task *task,
                                  struct history *history) {
    size_t first = is_check(job);
    struct lists lists = lists_at(job->operands + first, job->operand_count - first, job->syntax);
    lists.seen_count = task->are_seen_lists ? lists.count : 0;
    const char **names = resize(NULL, task->names.count * sizeof *names);
    for (size_t i = 0; i < task->names.count; i++)
        names[i] = lists.paths[i] + strlen(lists.paths[i]) - strlen(task->names.each[i]);
    lists.names = names;
    if (!is_check(job)) {
        unpack_history(task->history, history);
        lists.syntax.history = history;
        lists.digests = allocate_zeroed(lists.count * sizeof *lists.digests);
    }
    return lists;
}

int run_task(struct job *job, struct task *task) {
    task->findings = (struct findings){0};
    /* An executor has a worker for each core. */
    if (!GIVEN(job, THREADS))
        job->threads = 1;
    if (!is_check(job) && !GIVEN(job, MEMORY))
        job->set.max_bytes = USUAL_MEMORY;
    if (!is_check(job) && job->set.max_bytes < LEAST_MEMORY)
        die("--memory must be at least 1MB with an executor");
    if (task->step == STEP_PLAN)
        return plan_job(job, task);
    if (task->step == STEP_SETTLE)
        return settle_partition(task);
    struct history history;
    struct lists lists = lists_of_task(job, task, &history);
    return task->step == STEP_DEAL ? deal_keys(job, &lists, task)
                                   : write_outputs(job, &lists, task);
}
