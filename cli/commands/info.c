#include "backends/backend.h"
#include "options/command.h"
#include "terminal/set_report.h"

static int run(const struct job *job) {
    struct target *target = open_target(job->operands[0], job, TO_DESCRIBE);
    struct set_report report = target->backend->describe(target, true);
    if (GIVEN(job, JSON))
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
