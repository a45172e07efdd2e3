/* dedup adds each key to a set, and prints the line if the key was new. With --state the set is
 * kept, and the rule is that a line is printed, and read if it goes into a pipe, before its key is
 * committed. A crash can then repeat lines in the next run, but never lose one. */
#include "backends/exact/exact.h"
#include "backends/local/opening.h"
#include "backends/sieve/sieve.h"
#include "backends/status.h"
#include "bitsift_sieve.h"
#include "common/abilities.h"
#include "jobs/adding.h"
#include "jobs/allowing.h"
#include "jobs/appending.h"
#include "jobs/jobs.h"
#include "jobs/output_checks.h"
#include "jobs/outputs.h"
#include "jobs/resuming.h"
#include "output/bitmap_values.h"
#include "run/delivery.h"

#include <math.h>

static void begin_output(void *context, const struct syntax *syntax) {
    struct adding *adding = context;
    adding->is_appending = begin_appending(adding->target, adding->output, syntax);
}

static bool commit_state(void *context) {
    const struct adding *adding = context;
    struct target *target = adding->target;
    sync_output(adding->output);
    if (adding->is_appending)
        note_end_of_output(target, adding->output);
    if (adding->resuming)
        note_progress_of_run(adding->resuming);
    commit_target(target);
    /* Idle input brings a commit even before the first key. That file is not worth keeping. */
    if (!target->is_shared && describe_target(target).count)
        keep_new_file(target->new_file);
    return true;
}

static bool commit_shared_state(void *context) {
    const struct adding *adding = context;
    commit_state(context);
    return !adding->contested || revisit_contested(adding->contested);
}

/* Claims take the server's memory, and other runs must keep the lines that meet them. So a shared
 * state is committed often. A key's age starts only then, which must be soon beside its window. */
static void plan_shared_commits(struct pass *pass, const bitsift_info *info,
                                const struct job *job) {
    pass->checkpoint = commit_shared_state;
    pass->checkpoint_keys = 200000;
    pass->checkpoint_bytes = 32 << 20;
    pass->pause_seconds = (double)info->window / 50;
    if (!GIVEN(job, CHECKPOINT))
        pass->checkpoint_seconds = info->window ? fmin(pass->pause_seconds, 1) : 1;
}

/* A draft's lines last only once it is whole. And a run that is resumed would leave the dropped
 * records of its finished inputs out. */
static bool may_commit_midway(const struct outputs *outputs) {
    return !outputs->kept.draft && !(outputs->output_dir && outputs->has_dropped);
}

static struct totals print_in_order(struct pass *pass, const struct adding *adding,
                                    const struct job *job, const struct lists *lists) {
    pass->printing = PRINT_SELECTED;
    pass->selected_answer = !GIVEN(job, INVERT);
    if (job->state && may_commit_midway(pass->outputs)) {
        pass->checkpoint = commit_state;
        pass->checkpoint_seconds = job->checkpoint_seconds;
        if (adding->target->is_shared)
            plan_shared_commits(pass, &adding->target->info, job);
    }

    return run_pass(adding->target, *pass, lists);
}

/* Nothing prints before the input ends, so this run makes no checkpoints. */
static struct totals print_sorted(struct pass *pass, struct adding *adding,
                                  const struct lists *lists) {
    struct target *target = adding->target;
    if (!has_abilities(target->info.structure, BITSIFT_KEEPS_KEYS))
        die("%s: --sort needs a bitmap, and this set is a filter", target->name);
    /* Values from earlier runs or seen lists must not be printed, so the new ones need a bitmap of
     * their own. */
    if (target->info.count || lists->seen_count) {
        bitsift_options options = BITSIFT_OPTIONS_INIT;
        options.structure = target->info.structure;
        options.max_bytes = target->info.max_bytes;
        require_success(bitsift_create(&options, &adding->new_values), "cannot sort");
        hold_set(adding->new_values);
    }
    pass->printing = PRINT_KEYLESS;
    struct totals totals = run_pass(target, *pass, lists);
    const bitsift_bitmap *values = adding->new_values
                                       ? bitsift_bitmap_of(adding->new_values)
                                       : target->backend->describe(target, false).bitmap;
    if (!totals.job_status)
        write_values(adding->output, values, lists->syntax.terminator);
    return totals;
}

/* After an error the user mends the input and runs again, and should get all the lines. So nothing
 * more is committed. A full filter or a cancellation is no such error if the lines so far are out,
 * and the state goes on from there. */
static bool has_written_all(const struct job *job, const struct outputs *outputs, int job_status) {
    if (job_status == JOB_FAILED)
        return false;
    if (outputs->output_dir)
        return has_every_output(outputs->output_dir);
    return (job->state && !outputs->kept.draft && !GIVEN(job, SORT)) ||
           (!job_status && !must_stop());
}

/* Returns false after a failure. Lines that are left unread would be lost by a commit. */
static bool settle_state(const struct job *job, struct adding *adding, struct outputs *outputs) {
    if (!allow_exceptions(adding->target, &adding->exceptions))
        return false;
    if (!await_reader(adding->output))
        return true;
    finish_outputs(job, outputs);
    if (adding->is_appending)
        end_appending(adding->target);
    adding->is_appending = false;
    adding->exceptions.size = 0;
    commit_state(adding);
    keep_new_file(adding->target->new_file);
    return true;
}

static void require_accepted_rate(const struct target *target, const struct job *job) {
    if (target->info.unchosen_rate == 0 || bitsift_accepts_rate(job->set.error_rate, &target->info))
        return;
    struct phrase rate = rate_phrase(target->info.unchosen_rate);
    die("%s: the set has an error rate of %s that nobody chose, and dedup would drop up to that "
        "share of the new lines; make a set with a lower one, or accept it with -p %s",
        target->name, rate.text, rate.text);
}

static struct target *open_target_for(const struct job *job, struct lists *lists) {
    if (GIVEN(job, EXACT))
        return open_exact(job, lists, UINT64_MAX);
    if (wants_sieve(job))
        return open_sieve(job, lists, BITSIFT_SIEVE_BITS);
    struct job sparing = *job;
    if (GIVEN(job, NGRAM))
        sparing.set.flags |= BITSIFT_COMPACT_RUNS;
    return backend_for(job->state)->open_or_create(job->state, &sparing, lists);
}

static int run(const struct job *job) {
    if (GIVEN(job, EXACT))
        check_exact_options(job);
    struct lists inputs = lists_of(job, 0), seen = seen_lists_of(job);
    struct outputs outputs = open_outputs(job, &inputs, &seen, job->state);
    struct lists lists = after_seen_lists(&seen, inputs);
    struct target *target = open_target_for(job, &lists);
    require_accepted_rate(target, job);
    refuse_to_lose_lines(job, &outputs, job->state && target->info.count);

    struct adding adding;
    struct pass pass = adding_pass(&adding, target, job, VERB_ADD_IF_NEW);
    adding.output = &outputs.kept;
    pass.takes_any_name = true;
    pass.outputs = &outputs;
    struct contested contested = {.target = target,
                                  .output = &outputs.kept,
                                  .answer = pass.answer,
                                  .context = pass.context,
                                  .terminator = lists.syntax.terminator};
    if (!GIVEN(job, INVERT))
        adding.contested = &contested;
    if (job->state && outputs.output_dir) {
        size_t given = inputs.count;
        adding.resuming =
            begin_resuming(target, job, &inputs, outputs.output_dir, &adding.exceptions);
        lists = after_seen_lists(&seen, inputs);
        outputs.has_dropped &= inputs.count > 0; /* a finished run keeps its file */
        if (outputs.has_dropped && inputs.count < given)
            refuse_to_drop_anew(job, &outputs);
    } else if (job->state) {
        require_no_unfinished_run(target, job);
    }
    if (!outputs.output_dir && (job->state || seen.count))
        pass.begin = begin_output;
    begin_result(job, &inputs, &pass);
    struct totals totals = GIVEN(job, SORT) ? print_sorted(&pass, &adding, &lists)
                                            : print_in_order(&pass, &adding, job, &lists);

    if (contested.count && !totals.job_status && await_reader(&outputs.kept))
        await_contested(&contested);
    totals.selected += contested.printed;
    totals.counts.kept += contested.printed;
    end_result(job, &totals);
    if (has_written_all(job, &outputs, totals.job_status)) {
        if (!job->state)
            finish_outputs(job, &outputs);
        else if (!settle_state(job, &adding, &outputs))
            totals.job_status = JOB_FAILED;
    }
    if (GIVEN(job, STATS) && !GIVEN(job, JSON) && totals.job_status != JOB_FAILED)
        report_adding(target, &pass, totals);
    close_target(target);
    return must_stop() && !totals.job_status ? JOB_WAS_CANCELLED : totals.job_status;
}

const struct command dedup_command = {
    .name = "dedup",
    .operands = "[FILE...]",
    .most_operands = ANY_NUMBER,
    .summary = "Print each line the first time its key appears",
    .details = "Lines come out in input order. By default it keeps a sieve, which -n only sizes,\n"
               "and which loses nothing: the chance of any drop in a billion lines is below one\n"
               "in a billion. --state, a window and a filter's other options, such as -p, -m and\n"
               "--seed, take a filter instead. That drops each new line with a chance of at most\n"
               "-p. A repeat gets through only once a window has forgotten it, which takes up to\n"
               "a quarter longer than asked. --exact compares the keys themselves, and what does\n"
               "not fit in -m goes to disk. With no FILE, or with -, it reads standard input. A\n"
               "folder stands for its files. It unpacks gzip, zstd, xz and bzip2.\n",
    .examples = "bitsift dedup urls.txt > unique.txt\n"
                "bitsift dedup -n 1B -p 1% urls.txt.gz          # a billion URLs in 1.25 GB\n"
                "bitsift dedup --exact -m 2GB huge.log          # never drop a distinct line\n"
                "bitsift dedup -i -f email people.csv           # by a column, in any case\n"
                "bitsift dedup list.txt -o list.txt             # in place\n"
                "bitsift dedup --seen list.txt new >> list.txt  # append only new lines\n"
                "bitsift dedup -f text --output-dir out corpus/\n"
                "bitsift dedup -f text --near docs.jsonl        # similar texts too\n"
                "bitsift dedup -f text --paragraphs docs.jsonl  # cut repeated lines\n"
                "crawl | bitsift dedup --keys url -s seen.bsf   # remember across runs\n"
                "tail -F app.log | bitsift dedup --window 1h    # each message once an hour\n"
                "bitsift dedup --bitmap --sort ids.txt          # exact, like sort -nu\n",
    .groups = SET_OPTIONS | LIST_OPTIONS,
    .options = OPTION(STATE) | OPTION(INVERT) | OPTION(LIMIT) | OPTION(SORT) | OPTION(CHECKPOINT) |
               OPTION(OVERFILL) | OPTION(OUTPUT_DIR) | OPTION(FORCE) | OPTION(EXACT) |
               OPTION(TEMP_DIR) | OPTION(GIVE_UP) | OPTION(OUTPUT) | OPTION(DROPPED) |
               OPTION(SEEN) | OPTION(JSON),
    .run = run,
};
