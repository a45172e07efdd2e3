#include "args/command.h"
#include "backends/backend.h"

static int run(const struct arguments *arguments) {
    struct target *target = open_target(arguments->operands[0], arguments, TO_DESCRIBE);
    struct set_report report = target->backend->measure(target);
    if (GIVEN(arguments, JSON))
        print_report_as_json(&report);
    else
        print_report(&report);
    close_target(target);
    return 0;
}

const struct command info_command = {
    .name = "info",
    .operands = "SET",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show a set's parameters, fill and present error rate",
    .examples = "bitsift info --json seen.bsf\n",
    .options = OPTION(JSON),
    .run = run,
};
