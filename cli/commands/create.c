/* create fills a new set and only then gives it its name, so that a bad line leaves no
 * set behind. */
#include "commands/inheriting.h"
#include "commands/rebuilding.h"
#include "commands/yield.h"
#include "common/memory.h"
#include "common/paths.h"
#include "jobs/adding.h"
#include "jobs/allowing.h"
#include "options/command.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What standard input is to a run that names no list. */
enum input {
    INPUT_NONE,     /* such as /dev/null */
    INPUT_UNREAD,   /* it may have keys, which are not for this run */
    INPUT_DOUBTFUL, /* it would be the list, but for -n */
    INPUT_LIST,
};

/* Whether standard input has ended with nothing in it. Its writer gets a moment to close it. */
static bool is_input_empty(void) {
    enum { CLOSING_MILLISECONDS = 200 };
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int waiting;
    return !isatty(STDIN_FILENO) && poll(&input, 1, CLOSING_MILLISECONDS) > 0 &&
           ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting == 0;
}

static enum input classify_input(const struct job *job) {
    struct stat input;
    bool is_allowlist = job->allow_file && is_standard_stream(job->allow_file);
    if (job->operand_count > 1 || is_allowlist || fstat(STDIN_FILENO, &input) < 0)
        return INPUT_NONE;
    if (S_ISCHR(input.st_mode))
        return isatty(STDIN_FILENO) ? INPUT_UNREAD : INPUT_NONE;
    /* A file that is part way read belongs to a `while read` loop around this command. */
    if (lseek(STDIN_FILENO, 0, SEEK_CUR) > 0)
        return INPUT_UNREAD;
    return GIVEN(job, CAPACITY) ? INPUT_DOUBTFUL : INPUT_LIST;
}

/* It is read as `allow --list` writes it: whole lines, whatever columns the other lists have. */
static struct lists list_to_allow(const struct job *job) {
    struct syntax syntax = {.framing = FRAMING_LINES,
                            .terminator = job->syntax.terminator,
                            .is_raw = job->syntax.is_raw,
                            .skips_invalid = job->syntax.skips_invalid};
    choose_format(&syntax);
    return lists_at(&job->allow_file, 1, syntax);
}

/* Returns a job status. */
static int fill(struct target *target, const struct job *job, const struct lists *lists,
                const struct old_set *old) {
    struct yield *yields = allocate_zeroed(lists->count * sizeof *yields);
    struct adding adding;
    struct pass pass = adding_pass(&adding, target, job, VERB_ADD);
    pass.watch = note_yield;
    pass.watch_context = yields;
    uint64_t put_back;
    int job_status = run_adding(pass, job, lists, &put_back);

    /* A script's standard input may be an empty pipe that nobody meant as a list. */
    bool is_idle = job->operand_count == 1 && !yields->has_text;
    bool is_rebuild = is_idle ? may_have_keys(old) : is_taken(old);
    if (!job_status && is_rebuild && !can_rebuild_from(lists, yields)) {
        say("%s: left as it was; to empty it, name no list and redirect the input from /dev/null",
            target->name);
        job_status = JOB_FAILED;
    } else if (job_status) {
        name_web_pages(lists, yields);
        say("%s: not written", target->name);
    }
    return job_status;
}

/* The allowlist follows the lists, so that an allowed key stays allowed even if a list holds it.
 * Returns a job status. */
static int allow_and_publish(struct target *target, const struct job *job,
                             const struct lists *allowed, const struct old_set *old) {
    int job_status = allowed->count ? edit_allowlist(target, job, allowed) : 0;
    bool is_published;
    if (GIVEN(job, FORCE) && !allowed->count)
        is_published = publish_with_allowed_keys(target, job, &job_status);
    else
        is_published = !job_status && target->backend->publish(target, job, NULL);
    if (is_published)
        say_what_was_lost(target->name, old);
    else
        say("%s: not written", target->name);
    return job_status;
}

static int run(const struct job *given) {
    const char *name = given->operands[0];
    enum input input = classify_input(given);
    struct lists lists = {0}, allowed = {0};
    if (given->operand_count > 1 || input == INPUT_LIST)
        lists = lists_of(given, 1);
    if (given->allow_file)
        allowed = list_to_allow(given);
    refuse_to_write_a_list(&lists, name);
    refuse_to_write_a_list(&allowed, name);

    struct old_set old = backend_for(name)->recall(name, given, NULL, NULL);
    /* An input that is empty is no safer, as that is what a failed download gives. */
    if (input == INPUT_DOUBTFUL && may_have_keys(&old))
        die("%s: left as it was, since with -n standard input is not read; name '-' as the list to "
            "fill the set from it, or redirect the input from /dev/null to empty the set",
            name);
    bool leaves_input = (input == INPUT_UNREAD || input == INPUT_DOUBTFUL) && !is_input_empty();
    struct job job = with_old_options(given, &old);
    struct target *target = backend_for(name)->create(name, &job, &lists);
    keep_fields(target, &old);
    int job_status = lists.count ? fill(target, &job, &lists, &old) : 0;
    if (!job_status)
        job_status = allow_and_publish(target, &job, &allowed, &old);
    if (!job_status && leaves_input)
        warning("%s: made empty; name '-' as the list to fill it from standard input", name);
    close_target(target);
    return job_status;
}

const struct command create_command = {
    .name = "create",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Make a saved set, from lists or a pipe",
    .details =
        "Without -n the filter sizes itself, and grows when it has to. With no FILE it reads a\n"
        "pipe, unless -n is given. --force rebuilds a set, which keeps its options and the\n"
        "keys that you allowed, unless you give others.\n",
    .examples = "bitsift create --keys domain spam.bsf spam.txt --allow good.txt\n"
                "bitsift create --keys domain ads.bsf hosts.txt adblock.txt\n"
                "bitsift create -n 1B -p 1% seen.bsf\n"
                "bitsift create --ngram 13 -f question tests.bsf questions.jsonl\n"
                "bitsift create --bitmap ids.bsf ids.txt\n"
                "bitsift create -n 10B -p 1e-4 --shards 64 redis://localhost:6379/seen\n",
    .groups = SET_OPTIONS | LIST_OPTIONS,
    .options = OPTION(OVERFILL) | OPTION(ALLOW) | OPTION(FORCE) | OPTION(FUNNEL) | OPTION(SHARDS),
    .run = run,
};
