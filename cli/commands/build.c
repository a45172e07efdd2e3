/* create and add. Each saves once, at the end, so that a bad line leaves the set as it was. */
#include "commands.h"

#include "adding.h"
#include "cautions.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Scripts inherit idle pipes, and files that a `while read` loop is part way through. Neither is
 * meant for this command, so only bytes that wait in a pipe or at the start of a file count. */
static bool has_unread_input(void) {
    struct stat input;
    int waiting;
    if (fstat(STDIN_FILENO, &input) < 0)
        return false;
    if (S_ISREG(input.st_mode))
        return input.st_size > 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    return S_ISFIFO(input.st_mode) && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

static int add_lists(struct target target, const struct arguments *arguments,
                     const struct lists *lists) {
    struct adding adding;
    struct job job = adding_job(&adding, target, arguments);
    struct totals totals = run_adding(&job, lists);
    if (GIVEN(arguments, STATS) && totals.exit_status != EXIT_ERROR)
        report_adding(&adding, &job, totals);
    return totals.exit_status;
}

static int create(const struct arguments *arguments) {
    const char *path = arguments->operands[0];
    bool has_lists = arguments->operand_count > 1;
    struct lists lists = {0}, allowed = {0};

    if (has_lists)
        lists = lists_of(arguments, 1);
    /* As `allow --list` writes it: whole lines, whatever columns the other lists have. */
    if (arguments->allow_file)
        allowed = one_list(&arguments->allow_file,
                           (struct list_format){.terminator = arguments->format.terminator,
                                                .is_raw = arguments->format.is_raw});
    refuse_to_write_a_list(&lists, path);
    refuse_to_write_a_list(&allowed, path);

    struct target target = create_target(path, arguments, &lists);
    warn_of_loose_rate(target, arguments);
    if (target.set)
        warn_of_forgotten_kind(path, arguments, describe_target(target).keys);
    int exit_status = has_lists ? add_lists(target, arguments, &lists) : 0;
    /* After the lists, so that an allowed key stays allowed even if a list holds it. */
    if (!exit_status && arguments->allow_file)
        exit_status = edit_allowlist(target, arguments, &allowed);
    if (exit_status)
        say("%s: not written", path);
    else
        save_target(target, arguments);
    /* Last, to give a pipe's writer the most time. */
    bool is_input_named = arguments->allow_file && is_standard_stream(arguments->allow_file);
    if (!exit_status && !has_lists && !is_input_named && has_unread_input())
        warning("%s: made empty, as create reads standard input only for '-'; pipe the keys to "
                "'bitsift add', or create it again with --force and '-'",
                path);
    close_target(target);
    return exit_status;
}

static int add(const struct arguments *arguments) {
    const char *path = arguments->operands[0];
    struct lists lists = lists_of(arguments, 1);
    struct target target = open_target(path, arguments, BITSIFT_WRITE);
    uint64_t allowed = describe_target(target).allowed;
    int exit_status = add_lists(target, arguments, &lists);
    if (exit_status == EXIT_ERROR) {
        say_what_is_left(target);
    } else {
        commit_target(target);
        /* Others may be adding to a server's list meanwhile. */
        uint64_t left = describe_target(target).allowed,
                 put_back = left < allowed ? allowed - left : 0;
        if (put_back)
            warning("%s: put back %s allowed key%s, now off the allowlist", path,
                    count_phrase(put_back).text, put_back == 1 ? "" : "s");
    }
    close_target(target);
    return exit_status;
}

const struct command create_command = {
    "create",
    "SET [FILE...]",
    "Make a saved set, from lists if any are named",
    "Without -n the filter sizes itself, and grows when it has to. Reads standard input\n"
    "only for -.\n"
    "\n"
    "Examples:\n"
    "  bitsift create --keys domain spam.bsf spam.txt --allow good.txt\n"
    "  bitsift create -n 1B -p 1% seen.bsf\n"
    "  bitsift create --bitmap ids.bsf ids.txt\n"
    "  bitsift create -n 10B -p 1e-4 --shards 64 redis://localhost:6379/seen\n",
    SET_OPTIONS | LIST_OPTIONS | OPTION(OVERFILL) | OPTION(ALLOW) | OPTION(FORCE) | OPTION(FUNNEL) |
        OPTION(SHARDS),
    1,
    SIZE_MAX,
    create,
};

const struct command add_command = {
    "add",
    "SET [FILE...]",
    "Add keys to a set",
    "A key that was on the allowlist comes off it. After a bad line the set is as it was.\n"
    "\n"
    "Examples:\n"
    "  bitsift add spam.bsf more.txt\n"
    "  bitsift add spam.bsf -k spam.example\n",
    SET_OPTIONS | LIST_OPTIONS | OPTION(OVERFILL) | OPTION(KEY),
    1,
    SIZE_MAX,
    add,
};
