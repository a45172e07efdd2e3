#include "backends/local/opening.h"
#include "backends/status.h"
#include "common/escapes.h"
#include "options/command.h"

#include <stdio.h>
#include <string.h>

static void print_verdict(const char *path) {
    struct buffer name = {0};
    append_as_field(&name, (bitsift_key){path, strlen(path)});
    printf("%.*s: OK\n", (int)name.size, name.bytes);
}

static int run(const struct job *job) {
    const char *path = job->operands[0];
    require_file_name(path);
    require_success(bitsift_verify(path), path);
    if (!GIVEN(job, QUIET))
        print_verdict(path);
    return 0;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "SET",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Check every checksum in a set",
    .details = "Exits with 2 if the set is damaged.\n",
    .examples = "bitsift verify seen.bsf\n",
    .run = run,
};
