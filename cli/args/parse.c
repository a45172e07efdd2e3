#include "args/parse.h"

#include <getopt.h>
#include <string.h>

enum {
    MOST_DEFAULT_THREADS = 16, /* more would only queue at the set */
    FIRST_NAME_CODE = 256, /* getopt returns a letter as itself, and a name as this plus its id */
};

static struct arguments default_arguments(void) {
    unsigned cores = bitsift_usable_cores();
    return (struct arguments){.set = BITSIFT_OPTIONS_INIT,
                              .syntax = {.terminator = '\n'},
                              .threads =
                                  cores < MOST_DEFAULT_THREADS ? cores : MOST_DEFAULT_THREADS,
                              .limit = NO_LIMIT,
                              .checkpoint_seconds = 60};
}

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

static void take_option(const struct command *command, enum option_id id, const char *value,
                        struct arguments *arguments) {
    const struct option_spec *spec = &option_specs[id];
    if (!has_option(accepted_options(command), id))
        die("%s does not apply to %s; see 'bitsift %s --help'", option_phrase(spec).text,
            command->name, command->name);
    if (has_option(arguments->given, id) && spec->value && !spec->may_repeat)
        die("%s is given twice", option_phrase(spec).text);
    arguments->given |= UINT64_C(1) << id;
    if (spec->read)
        spec->read(spec, value, arguments);
}

static const struct option_spec *first_option(uint64_t options) {
    return &option_specs[__builtin_ctzll(options)];
}

static const struct option_spec *last_option(uint64_t options) {
    return &option_specs[63 - __builtin_clzll(options)];
}

static void check_combination(uint64_t given) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (!has_option(given, id))
            continue;
        if (given & spec->excludes)
            die("%s cannot be used with %s", option_phrase(spec).text,
                option_phrase(first_option(given & spec->excludes)).text);
        if (spec->needs_one_of && !(given & spec->needs_one_of))
            die("%s needs %s", option_phrase(spec).text,
                option_phrase(last_option(spec->needs_one_of)).text);
    }
}

static void check_operands(const struct command *command, const struct arguments *arguments) {
    bool takes_only_a_set = GIVEN(arguments, KEY) || GIVEN(arguments, LIST);
    size_t most = takes_only_a_set ? 1 : command->most_operands;
    if (arguments->operand_count < command->least_operands)
        die("missing argument; usage: bitsift %s %s", command->name, command->operands);
    if (arguments->operand_count > most)
        die("unexpected argument '%s'; see 'bitsift %s --help'", arguments->operands[most],
            command->name);
}

/* Text is the library's default, so it cannot tell --keys text from no --keys at all, and would
 * change it to integers without a word. */
static void check_text_keys(const struct arguments *arguments) {
    bool needs_integers = GIVEN(arguments, BITMAP) || arguments->set.funnel >= BITSIFT_FUNNEL_INT;
    if (needs_integers && GIVEN(arguments, KEYS) && arguments->set.keys == BITSIFT_KEYS_TEXT)
        die("%s holds only integers, so it cannot be used with --keys text",
            GIVEN(arguments, BITMAP) ? "--bitmap" : "a set with this --funnel");
}

static void check_framing(const struct arguments *arguments) {
    enum framing framing = arguments->syntax.framing;
    if (framing == FRAMING_LINES && GIVEN(arguments, FIELD))
        die("--format lines has no fields, so it cannot be used with --field");
    if ((framing == FRAMING_LINES || framing == FRAMING_JSONL) && GIVEN(arguments, DELIMITER))
        die("--format %s has no columns, so it cannot be used with --delimiter",
            framing_name(framing));
}

/* Each key ends with a NUL so far. */
static void terminate_typed_keys(struct buffer *keys, char terminator) {
    if (terminator == '\0')
        return;
    for (size_t i = 0; i < keys->size; i++) {
        if (keys->bytes[i] == terminator)
            die("--key holds a line end; add -z to take it as one key");
        if (keys->bytes[i] == '\0')
            keys->bytes[i] = terminator;
    }
}

struct arguments parse_arguments(const struct command *command, int argc, char **argv) {
    struct arguments arguments = default_arguments();
    struct getopt_tables tables;
    make_getopt_tables(&tables);
    for (;;) {
        int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        take_option(command, identify(command, code, argv), optarg, &arguments);
        if (GIVEN(&arguments, HELP))
            return arguments;
    }
    arguments.operands = argv + optind;
    arguments.operand_count = (size_t)(argc - optind);
    if (GIVEN(&arguments, QUIET))
        silence_warnings();
    check_combination(arguments.given);
    check_operands(command, &arguments);
    check_text_keys(&arguments);
    terminate_typed_keys(&arguments.typed_keys, arguments.syntax.terminator);
    check_framing(&arguments);
    choose_format(&arguments.syntax);
    return arguments;
}
