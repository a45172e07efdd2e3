#include "backends/set_options.h"
#include "backends/sieve/sieve.h"
#include "backends/sizing.h"
#include "bitsift_sieve.h"
#include "options/command.h"
#include "terminal/set_report.h"

static struct unsaved_plan plan_without_state(const struct job *job) {
    uint64_t keys = job->set.capacity;
    if (wants_sieve(job))
        return (struct unsaved_plan){.is_sieve = true,
                                     .bytes = bitsift_sieve_bytes_for(keys),
                                     .expected_drops =
                                         bitsift_sieve_risk(keys, BITSIFT_SIEVE_BITS)};
    if (GIVEN(job, NGRAM) && !GIVEN(job, OVERLAP)) {
        bitsift_options compact = job->set;
        compact.flags |= BITSIFT_COMPACT_RUNS;
        return (struct unsaved_plan){.bytes = plan_set(&compact).bytes};
    }
    bitsift_options options = options_to_dedup(job->set, job);
    if (options.structure != BITSIFT_TABLE || !(options.flags & BITSIFT_FEW_DROPS))
        return (struct unsaved_plan){0};
    bitsift_info table = plan_set(&options);
    return (struct unsaved_plan){
        .structure = table.structure, .bytes = table.bytes, .expected_drops = table.expected_drops};
}

static int run(const struct job *given) {
    enum { EXAMPLE_CAPACITY = 1000000 };
    struct job sized = *given, *job = &sized;
    bool has_size = GIVEN(job, CAPACITY) || GIVEN(job, BITS) || GIVEN(job, WINDOW_KEYS) ||
                    (GIVEN(job, ERROR_RATE) && GIVEN(job, MEMORY));
    if (!has_size && job->given & TEXT_OPTIONS)
        sized.set.capacity = GIVEN(job, MEMORY) ? 0 : EXAMPLE_CAPACITY;
    else if (!has_size)
        die("plan needs -n, or two of -n, -p and -m; for example: bitsift plan -n 1B -p 1%%");
    bitsift_info plan = plan_set(&job->set);
    struct unsaved_plan unsaved = plan_without_state(job);
    if (GIVEN(job, JSON))
        print_plan_as_json(&plan, &unsaved);
    else
        print_plan(&plan, &unsaved);
    return 0;
}

const struct command plan_command = {
    .name = "plan",
    .operands = "",
    .summary = "Work out a filter's size, rate or capacity",
    .details =
        "Give two of -n, -p and -m, or -n alone. Allocates nothing. If a dedup without\n"
        "--state would take a sieve or a fingerprint table instead, the last line says so.\n",
    .examples = "bitsift plan -n 1B -p 1%        # how much memory?\n"
                "bitsift plan -n 1B -m 4GB       # what rate?\n"
                "bitsift plan -p 1e-6 -m 512MiB  # how many keys?\n"
                "bitsift plan --near -n 1B       # which similarities are caught?\n",
    .groups = SET_OPTIONS,
    .options = OPTION(JSON),
    .except = OPTION(BITMAP),
    .run = run,
};
