#include "args/parse.h"

#include <getopt.h>
#include <string.h>

/* getopt returns a letter as itself, and a name as this plus its id. */
enum { FIRST_NAME_CODE = 256 };

/* getopt knows the options of all commands, so that one of another command can be named as such. */
struct getopt_tables {
    char letters[2 * OPTION_COUNT + 2];
    struct option names[OPTION_COUNT + 1];
};

static void make_getopt_tables(struct getopt_tables *tables) {
    /* The colon keeps getopt silent, and makes it return ':' for a missing value. */
    *tables = (struct getopt_tables){.letters = ":"};
    char *letter = tables->letters + 1;
    struct option *name = tables->names;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (spec->name)
            *name++ = (struct option){.name = spec->name,
                                      .has_arg = spec->value ? required_argument : no_argument,
                                      .val = FIRST_NAME_CODE + id};
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->value)
            *letter++ = ':';
    }
}

/* The option that getopt has just returned as `code`. */
static enum option_id identify(const struct command *command, int code, char **argv) {
    bool has_separate_value = optarg == argv[optind - 1];
    const char *typed = argv[optind - (has_separate_value ? 2 : 1)];
    if (code == ':')
        die("%s needs a value", typed);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (code == spec->letter)
            return (enum option_id)id;
        /* getopt also takes the start of a name. That is refused, or a new option could break a
         * script by making its abbreviation ambiguous. */
        if (code == FIRST_NAME_CODE + id && strncmp(typed + 2, spec->name, strlen(spec->name)) == 0)
            return (enum option_id)id;
    }
    bool is_unknown_letter = code == '?' && optopt && optopt < FIRST_NAME_CODE;
    char letter[] = {'-', (char)optopt, '\0'};
    die("unknown option '%s'; see 'bitsift %s --help'", is_unknown_letter ? letter : typed,
        command->name);
}

struct job parse_arguments(const struct command *command, int argc, char **argv) {
    struct job job = default_job();
    struct getopt_tables tables;
    make_getopt_tables(&tables);
    for (;;) {
        int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        enum option_id id = identify(command, code, argv);
        set_option(&job, command, id, option_specs[id].value ? optarg : NULL);
        if (GIVEN(&job, HELP))
            return job;
    }
    job.operands = (const char *const *)argv + optind;
    job.operand_count = (size_t)(argc - optind);
    settle_job(&job, command);
    return job;
}
