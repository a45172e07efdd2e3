/* create fills a new set and only then gives it its name, so that a bad line leaves no
 * set behind. */
#include "args/address.h"
#include "args/command.h"
#include "backends/local/opening.h"
#include "commands/adding.h"
#include "commands/allowing.h"
#include "common/paths.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether the user seems to have meant standard input as a list. Scripts inherit idle pipes, and
 * files that a `while read` loop is part way through. Neither is meant for this command, so only
 * bytes that wait in a pipe or at the start of a file count. */
static bool has_unread_input(void) {
    struct stat input;
    int waiting;
    if (fstat(STDIN_FILENO, &input) < 0)
        return false;
    if (S_ISREG(input.st_mode))
        return input.st_size > 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    return S_ISFIFO(input.st_mode) && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

/* It is read as `allow --list` writes it: whole lines, whatever columns the other lists have. */
static struct lists list_to_allow(const struct arguments *arguments) {
    struct syntax syntax = {.terminator = arguments->syntax.terminator,
                            .is_raw = arguments->syntax.is_raw,
                            .skips_invalid = arguments->syntax.skips_invalid};
    choose_format(&syntax);
    return lists_at(&arguments->allow_file, 1, syntax);
}

static void warn_of_forgotten_kind(const char *path, const struct arguments *arguments,
                                   bitsift_key_kind kind) {
    bitsift_set *old;
    if (GIVEN(arguments, KEYS) || kind != BITSIFT_KEYS_TEXT || bitsift_open(path, NULL, &old) < 0)
        return;
    bitsift_key_kind old_kind = describe_set(old).keys;
    bitsift_free(old);
    if (old_kind != kind)
        warning("%s: replacing a set of %s keys with one of text, as --keys was not given", path,
                bitsift_key_kind_name(old_kind));
}

static int run(const struct arguments *arguments) {
    const char *name = arguments->operands[0];
    bool has_lists = arguments->operand_count > 1;
    struct lists lists = {0}, allowed = {0};
    if (has_lists)
        lists = lists_of(arguments, 1);
    if (arguments->allow_file)
        allowed = list_to_allow(arguments);
    refuse_to_write_a_list(&lists, name);
    refuse_to_write_a_list(&allowed, name);

    struct target *target = create_target(name, arguments, &lists);
    if (!is_address(name))
        warn_of_forgotten_kind(name, arguments, target->info.keys);
    uint64_t put_back;
    int exit_status = has_lists ? add_lists(target, arguments, &lists, &put_back) : 0;
    /* This follows the lists, so that an allowed key stays allowed even if a list holds it. */
    if (!exit_status && arguments->allow_file)
        exit_status = edit_allowlist(target, arguments, &allowed);
    if (exit_status)
        say("%s: not written", name);
    else
        target->backend->publish(target, arguments);

    /* This comes last, to give a program that writes into the pipe the most time to start. */
    bool is_input_named = arguments->allow_file && is_standard_stream(arguments->allow_file);
    if (!exit_status && !has_lists && !is_input_named && has_unread_input())
        warning("%s: made empty, as create reads standard input only for '-'; pipe the keys to "
                "'bitsift add', or create it again with --force and '-'",
                name);
    close_target(target);
    return exit_status;
}

const struct command create_command = {
    .name = "create",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Make a saved set, from lists if any are named",
    .details =
        "Without -n the filter sizes itself, and grows when it has to. Reads standard input\n"
        "only for -.\n",
    .examples = "bitsift create --keys domain spam.bsf spam.txt --allow good.txt\n"
                "bitsift create --keys domain ads.bsf hosts.txt adblock.txt\n"
                "bitsift create -n 1B -p 1% seen.bsf\n"
                "bitsift create --bitmap ids.bsf ids.txt\n"
                "bitsift create -n 10B -p 1e-4 --shards 64 redis://localhost:6379/seen\n",
    .groups = SET_OPTIONS | LIST_OPTIONS,
    .options = OPTION(OVERFILL) | OPTION(ALLOW) | OPTION(FORCE) | OPTION(FUNNEL) | OPTION(SHARDS),
    .run = run,
};
