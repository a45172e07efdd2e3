#include "args/command.h"
#include "commands/allowing.h"
#include "common/abilities.h"
#include "common/escapes.h"

#include <stdio.h>
#include <stdlib.h>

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

static struct target *open_filter(const struct arguments *arguments, enum access access) {
    struct target *target = open_target(arguments->operands[0], arguments, access);
    if (!has_abilities(target->info.structure, BITSIFT_HAS_RATE))
        die("%s: a bitmap is exact and has no allowlist; to remove values, use 'bitsift remove'",
            target->name);
    return target;
}

static int print_allowlist(const struct arguments *arguments) {
    struct target *target = open_filter(arguments, TO_LIST);
    struct listing listing = {.terminator = arguments->syntax.terminator};
    target->backend->list_allowed(target, BY_ANYONE, print_key, &listing);
    free(listing.line.bytes);
    close_target(target);
    return 0;
}

static int run(const struct arguments *arguments) {
    if (GIVEN(arguments, LIST))
        return print_allowlist(arguments);
    struct lists lists = lists_of(arguments, 1);
    struct target *target = open_filter(arguments, TO_CHANGE);
    int exit_status = edit_allowlist(target, arguments, &lists);
    if (exit_status)
        say_what_is_left(target);
    else
        commit_target(target);
    close_target(target);
    return exit_status;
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
