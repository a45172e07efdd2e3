#include "backends/local/opening.h"
#include "options/command.h"
#include "output/bitmap_values.h"

static int run(const struct job *job) {
    const char *path = job->operands[0];
    bitsift_set *set = open_set(path, job, 0).set;
    if (!bitsift_bitmap_of(set))
        die("%s: a filter does not keep its keys, so only a bitmap can be listed; "
            "'bitsift allow --list' prints a filter's allowlist",
            path);
    struct output output = callers_output();
    write_values(&output, bitsift_bitmap_of(set), job->syntax.terminator);
    return 0;
}

const struct command list_command = {
    .name = "list",
    .operands = "SET",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Print a bitmap's values, ascending",
    .examples = "bitsift list ids.bsf | head\n",
    .options = OPTION(NULL),
    .run = run,
};
