#include "args/command.h"
#include "backends/local/opening.h"
#include "output/bitmap_values.h"

static int run(const struct arguments *arguments) {
    const char *path = arguments->operands[0];
    bitsift_set *set = open_set(path, arguments, 0).set;
    if (!bitsift_bitmap_of(set))
        die("%s: a filter does not keep its keys, so only a bitmap can be listed; "
            "'bitsift allow --list' prints a filter's allowlist",
            path);
    write_values(bitsift_bitmap_of(set), arguments->syntax.terminator);
    bitsift_free(set);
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
