#include "backends/backend.h"
#include "common/paths.h"
#include "options/command.h"

static int run(const struct job *job) {
    const char *from = job->operands[0], *to = job->operands[1];
    if (are_one_file(from, to))
        die("%s is both the input and the output", from);
    bitsift_set *set = backend_for(from)->load(from, job);
    backend_for(to)->store(set, from, to, job);
    return 0;
}

const struct command copy_command = {
    .name = "copy",
    .operands = "SET SET",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Copy a set between a file and a server",
    .details = "With --force, a set at the target is replaced in one step.\n"
               "The source may also be a Bloom filter in a server that runs RedisBloom.\n",
    .examples = "bitsift copy seen.bsf redis://localhost:6379/seen\n"
                "bitsift copy redis://localhost:6379/seen backup.bsf\n",
    .options = OPTION(FORCE),
    .run = run,
};
