/* dedup adds each key to a set, and prints the line if the key was new. With --state the set is
 * kept, and the rule is that a line is printed before its key is committed. A crash can then repeat
 * lines in the next run, but never lose one. */
#include "args/command.h"
#include "backends/status.h"
#include "commands/adding.h"
#include "common/abilities.h"
#include "common/undo.h"
#include "output/bitmap_values.h"
#include "output/stdout.h"
#include "run/signals.h"

static void commit_state(void *context) {
    const struct adding *adding = context;
    struct target *target = adding->target;
    sync_output();
    if (!target->backend->commit)
        return;
    target->backend->commit(target);
    /* Idle input brings a commit even before the first key. That file is not worth keeping. */
    if (describe_target(target).count)
        keep_new_file();
}

static struct totals print_in_order(struct job *job, const struct adding *adding,
                                    const struct arguments *arguments, const struct lists *lists) {
    job->printing = PRINT_SELECTED;
    job->selected_answer = !GIVEN(arguments, INVERT);
    if (arguments->state) {
        if (adding->target->backend->commit)
            job->checkpoint = commit_state;
        job->checkpoint_seconds = arguments->checkpoint_seconds;
        catch_signals();
    }
    return run_pipeline(job, lists);
}

/* Nothing prints before the input ends, so this run makes no checkpoints. */
static struct totals print_sorted(struct job *job, struct adding *adding,
                                  const struct lists *lists) {
    struct target *target = adding->target;
    if (!has_abilities(target->info.structure, BITSIFT_KEEPS_KEYS))
        die("%s: --sort needs a bitmap, and this set is a filter", target->name);
    /* Values from earlier runs must not be printed, so the new ones need a bitmap of their own. */
    if (target->info.count) {
        bitsift_options options = BITSIFT_OPTIONS_INIT;
        options.structure = target->info.structure;
        options.max_bytes = target->info.max_bytes;
        require_success(bitsift_create(&options, &adding->new_values), "cannot sort");
    }
    job->printing = PRINT_HEADER;
    struct totals totals = run_pipeline(job, lists);
    const bitsift_bitmap *values = adding->new_values ? bitsift_bitmap_of(adding->new_values)
                                                      : target->backend->bitmap(target);
    if (!totals.exit_status)
        write_values(values, lists->syntax.terminator);
    bitsift_free(adding->new_values);
    return totals;
}

static int run(const struct arguments *arguments) {
    struct lists lists = lists_of(arguments, 0);
    refuse_to_write_a_list(&lists, NULL);
    struct target *target = open_or_create_target(arguments->state, arguments, &lists);
    /* This must follow the opening, which waits for the state's last writer. Until then that may
     * have been printing into the same file. */
    if (arguments->state)
        end_torn_line(lists.syntax.terminator);
    warn_of_loose_rate(target, arguments);

    struct adding adding;
    struct job job = adding_job(&adding, target, arguments);
    adding.add = target->backend->add_if_new;
    struct totals totals;
    if (GIVEN(arguments, SORT))
        totals = print_sorted(&job, &adding, &lists);
    else
        totals = print_in_order(&job, &adding, arguments, &lists);

    /* After an error the user mends the input and runs again, and should get all the lines. So
     * nothing more is committed. A full filter is not such an error. */
    if (totals.exit_status == EXIT_ERROR)
        remove_new_file();
    else if (arguments->state)
        commit_state(&adding);
    keep_new_file();
    if (GIVEN(arguments, STATS) && totals.exit_status != EXIT_ERROR)
        report_adding(target, &job, totals);
    close_target(target);
    if (caught_signal() && !totals.exit_status)
        die_by_signal(caught_signal());
    return totals.exit_status;
}

const struct command dedup_command = {
    .name = "dedup",
    .operands = "[FILE...]",
    .most_operands = ANY_NUMBER,
    .summary = "Print each line the first time its key appears",
    .details = "Lines come out in input order. A repeat never gets through. The chance that a\n"
               "new line is dropped by mistake is at most -p, by default one in a billion. With\n"
               "no FILE, or with -, it reads standard input. A file named *.gz is unpacked.\n",
    .examples = "bitsift dedup urls.txt > unique.txt\n"
                "bitsift dedup -n 1B -p 1% urls.txt.gz          # a billion URLs in 1.25 GB\n"
                "bitsift dedup -d , -f 2 --header people.csv    # by the second column\n"
                "crawl | bitsift dedup --keys url -s seen.bsf   # remember across runs\n"
                "bitsift dedup --bitmap --sort ids.txt          # exact, like sort -nu\n",
    .groups = SET_OPTIONS | LIST_OPTIONS,
    .options = OPTION(STATE) | OPTION(INVERT) | OPTION(LIMIT) | OPTION(SORT) | OPTION(CHECKPOINT) |
               OPTION(OVERFILL),
    .run = run,
};
