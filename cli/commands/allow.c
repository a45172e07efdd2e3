#include "common/abilities.h"
#include "common/escapes.h"
#include "jobs/allowing.h"
#include "options/command.h"

#include <stdio.h>

struct listing {
    char terminator;
    struct buffer line;
};

/* With -z, only a NUL can break a record. */
static bitsift_status print_key(void *context, bitsift_key key) {
    struct listing *listing = context;
    struct buffer *line = &listing->line;
    line->size = 0;
    if (listing->terminator || memchr(key.data, '\0', key.size) || looks_quoted(key))
        append_as_field(line, key);
    else
        append(line, key.data, key.size);
    append(line, &listing->terminator, 1);
    fwrite(line->bytes, 1, line->size, stdout);
    return BITSIFT_OK;
}

static struct target *open_filter(const struct job *job, enum access access) {
    struct target *target = open_target(job->operands[0], job, access);
    if (!has_abilities(target->info.structure, BITSIFT_HAS_RATE))
        die("%s: a bitmap is exact and has no allowlist; to remove values, use 'bitsift remove'",
            target->name);
    return target;
}

static int print_allowlist(const struct job *job) {
    struct target *target = open_filter(job, TO_LIST);
    struct listing listing = {.terminator = job->syntax.terminator};
    target->backend->list_allowed(target, BY_ANYONE, print_key, &listing);
    close_target(target);
    return 0;
}

static int run(const struct job *job) {
    if (GIVEN(job, LIST))
        return print_allowlist(job);
    struct lists lists = lists_of(job, 1);
    struct target *target = open_filter(job, TO_CHANGE);
    int job_status = edit_allowlist(target, job, &lists);
    if (job_status)
        say_what_is_left(target);
    else
        commit_target(target);
    close_target(target);
    return job_status;
}

const struct command allow_command = {
    .name = "allow",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Put keys on a filter's exact allowlist",
    .details =
        "An allowed key is not in the set, whatever the filter says, until it is added again.\n"
        "The list holds up to 2,000,000 keys.\n",
    .examples = "bitsift allow spam.bsf -k good.example\n"
                "bitsift allow spam.bsf --remove -k good.example\n"
                "bitsift allow spam.bsf --list > good.txt     # for create --allow good.txt\n",
    .groups = LIST_OPTIONS,
    .options = OPTION(KEYS) | OPTION(KEY) | OPTION(REMOVE) | OPTION(LIST),
    .run = run,
};
