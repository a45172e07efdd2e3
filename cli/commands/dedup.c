#include "commands.h"

#include "adding.h"
#include "cautions.h"
#include "output.h"
#include "reader.h"
#include "remote/address.h"
#include "undo.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught_signal;

static void on_signal(int number) {
    caught_signal = number;
    stop_reading();
}

/* The first signal ends the input, so that the run commits; a second one kills it. */
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaction(SIGHUP, &action, NULL);
}

static void commit_state(void *context) {
    const struct adding *adding = context;
    sync_output();
    commit_target(adding->target);
    /* Idle input brings a commit even before the first key. */
    if (adding->target.set && describe_set(adding->target.set).count)
        keep_new_file();
}

static struct totals print_in_order(struct job *job, const struct arguments *arguments,
                                    const struct lists *lists) {
    job->printing = PRINT_SELECTED;
    job->selected_answer = !GIVEN(arguments, INVERT);
    if (arguments->state) {
        job->checkpoint = is_address(arguments->state) ? NULL : commit_state;
        job->checkpoint_seconds = arguments->checkpoint_seconds;
        catch_signals();
    }
    return run_adding(job, lists);
}

/* Nothing prints before the input ends, so nothing may be committed before then either. */
static struct totals print_sorted(struct job *job, struct adding *adding,
                                  const struct lists *lists) {
    if (adding->before.structure != BITSIFT_BITMAP)
        die("%s: --sort needs a bitmap, and this set is a filter", adding->target.name);
    if (adding->before.count) {
        bitsift_options options = BITSIFT_OPTIONS_INIT;
        options.structure = BITSIFT_BITMAP;
        options.max_bytes = adding->before.max_bytes;
        require_success(bitsift_create(&options, &adding->new_values), "cannot sort");
    }
    job->printing = PRINT_HEADER;
    struct totals totals = run_adding(job, lists);
    if (!totals.exit_status)
        write_values(
            bitsift_bitmap_of(adding->new_values ? adding->new_values : adding->target.set),
            lists->format.terminator);
    bitsift_free(adding->new_values);
    return totals;
}

static int run(const struct arguments *arguments) {
    struct lists lists = lists_of(arguments, 0);
    refuse_to_write_a_list(&lists, NULL);
    struct target target = arguments->state
                               ? open_or_create_target(arguments->state, arguments, &lists)
                               : (struct target){.set = create_set(arguments, &lists, false)};
    /* Only now, as the last writer of the state may have been printing until it let go. */
    if (arguments->state)
        end_torn_line(lists.format.terminator);
    warn_of_loose_rate(target, arguments);
    struct adding adding;
    struct job job = adding_job(&adding, target, arguments);
    if (arguments->limit == 0)
        stop_reading();
    struct totals totals = GIVEN(arguments, SORT) ? print_sorted(&job, &adding, &lists)
                                                  : print_in_order(&job, arguments, &lists);
    /* After an error the user mends the input and runs again, and should get all the lines. */
    if (totals.exit_status == EXIT_ERROR)
        remove_new_file();
    else if (arguments->state)
        commit_state(&adding);
    keep_new_file();
    if (GIVEN(arguments, STATS) && totals.exit_status != EXIT_ERROR)
        report_adding(&adding, &job, totals);
    close_target(target);
    if (caught_signal && !totals.exit_status)
        end_by_signal(caught_signal);
    return totals.exit_status;
}

const struct command dedup_command = {
    "dedup",
    "[FILE...]",
    "Print each line the first time its key appears",
    "Lines come out in input order. A repeat never gets through; a new line is dropped\n"
    "by mistake at the rate -p, by default one in a billion. With no FILE, or with -,\n"
    "reads standard input. A file named *.gz is unpacked.\n"
    "\n"
    "Examples:\n"
    "  bitsift dedup urls.txt > unique.txt\n"
    "  bitsift dedup -n 1B -p 1% urls.txt.gz          # a billion URLs in 1.25 GB\n"
    "  bitsift dedup -d , -f 2 --header people.csv    # by the second column\n"
    "  crawl | bitsift dedup --keys url -s seen.bsf   # remember across runs\n"
    "  bitsift dedup --bitmap --sort ids.txt          # exact, like sort -nu\n",
    SET_OPTIONS | LIST_OPTIONS | OPTION(STATE) | OPTION(INVERT) | OPTION(LIMIT) | OPTION(SORT) |
        OPTION(CHECKPOINT) | OPTION(OVERFILL),
    0,
    SIZE_MAX,
    run,
};
