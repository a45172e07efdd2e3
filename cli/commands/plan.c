#include "args/command.h"
#include "backends/set_options.h"
#include "backends/sizing.h"
#include "common/abilities.h"
#include "output/set_report.h"

static int run(const struct arguments *arguments) {
    bool has_size = GIVEN(arguments, CAPACITY) || GIVEN(arguments, BITS) ||
                    GIVEN(arguments, WINDOW_KEYS) ||
                    (GIVEN(arguments, ERROR_RATE) && GIVEN(arguments, MEMORY));
    if (!has_size)
        die("plan needs -n, or two of -n, -p and -m; for example: bitsift plan -n 1B -p 1%%");
    bitsift_info plan = plan_set(&arguments->set);
    bitsift_options for_dedup = options_to_dedup(arguments->set, arguments);
    bitsift_info table_plan, *table = NULL;
    if (is_table(for_dedup.structure) && for_dedup.flags & BITSIFT_FEW_DROPS) {
        table_plan = plan_set(&for_dedup);
        table = &table_plan;
    }
    if (GIVEN(arguments, JSON))
        print_plan_as_json(&plan, table);
    else
        print_plan(&plan, table);
    return 0;
}

const struct command plan_command = {
    .name = "plan",
    .operands = "",
    .summary = "Work out a filter's size, rate or capacity",
    .details = "Give two of -n, -p and -m, or -n alone. Allocates nothing.\n",
    .examples = "bitsift plan -n 1B -p 1%        # how much memory?\n"
                "bitsift plan -n 1B -m 4GB       # what rate?\n"
                "bitsift plan -p 1e-6 -m 512MiB  # how many keys?\n",
    .groups = SET_OPTIONS,
    .options = OPTION(JSON),
    .except = OPTION(BITMAP),
    .run = run,
};
