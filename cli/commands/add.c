/* add commits once, at the end, so that a bad line leaves a file as it was. */
#include "args/command.h"
#include "commands/adding.h"
#include "common/abilities.h"

static int run(const struct arguments *arguments) {
    struct lists lists = lists_of(arguments, 1);
    struct target *target = open_target(arguments->operands[0], arguments, TO_CHANGE);
    uint64_t put_back;
    int exit_status = add_lists(target, arguments, &lists, &put_back);
    if (exit_status == EXIT_ERROR) {
        say_what_is_left(target);
    } else {
        commit_target(target);
        if (put_back)
            warning("%s: put back %s allowed key%s, now off the allowlist", target->name,
                    count_phrase(put_back).text, put_back == 1 ? "" : "s");
    }
    if (exit_status == EXIT_FULL && is_table(target->info.structure))
        say("%s: kept the keys added so far; a table counts each add, so do not add them again",
            target->name);
    close_target(target);
    return exit_status;
}

const struct command add_command = {
    .name = "add",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Add keys to a set",
    .details =
        "A key that was on the allowlist comes off it. A table counts each add, so that each\n"
        "can be removed. After a bad line the set is as it was.\n",
    .examples = "bitsift add spam.bsf more.txt\n"
                "bitsift add spam.bsf -k spam.example\n",
    .groups = LIST_OPTIONS,
    .options = OPTION(OVERFILL) | OPTION(KEY),
    .checks_set_options = true,
    .run = run,
};
