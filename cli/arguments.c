#include "arguments.h"

#include "bitsift_protocol.h"
#include "quantities.h"
#include "report.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

enum { MAX_THREADS = 256, MOST_DEFAULT_THREADS = 16, LONG_ONLY = 256 };

static struct phrase option_phrase(enum option_id id) {
    struct phrase phrase;
    if (option_specs[id].name)
        snprintf(phrase.text, sizeof phrase.text, "--%s", option_specs[id].name);
    else
        snprintf(phrase.text, sizeof phrase.text, "-%c", option_specs[id].letter);
    return phrase;
}

static _Noreturn void refuse(enum option_id id, const char *value, const char *wanted) {
    char letter[8] = "";
    if (option_specs[id].letter)
        snprintf(letter, sizeof letter, " (-%c)", option_specs[id].letter);
    die("%s%s: %s is not %s", option_phrase(id).text, letter,
        quoted_phrase(value, strlen(value)).text, wanted);
}

static uint64_t read_count(enum option_id id, const char *value, uint64_t least, uint64_t most) {
    uint64_t count;
    if (parse_count(value, &count) && count >= least && count <= most)
        return count;
    char wanted[400];
    snprintf(wanted, sizeof wanted, "a whole number from %s to %s%s", count_phrase(least).text,
             count_phrase(most).text, most > UINT32_MAX ? ", such as 50000, 1e9 or 10M" : "");
    refuse(id, value, wanted);
}

static unsigned read_choice(enum option_id id, const char *value, name_function *name_of) {
    /* The automatic funnel is had by leaving the option out. */
    unsigned choice, first = id == OPT_FUNNEL ? BITSIFT_FUNNEL_UTF8 : 0;
    if (find_name(name_of, value, &choice) && choice >= first)
        return choice;
    char wanted[128] = "one of";
    for (unsigned i = first; name_of(i); i++) {
        size_t used = strlen(wanted);
        snprintf(wanted + used, sizeof wanted - used, "%s %s", i > first ? "," : "", name_of(i));
    }
    refuse(id, value, wanted);
}

static char read_character(enum option_id id, const char *value) {
    if (strcmp(value, "\\t") == 0 || strcmp(value, "tab") == 0)
        return '\t';
    if (strlen(value) != 1 || strchr("\"\r\n", value[0]))
        refuse(id, value, "one ASCII character other than a quote or a line end");
    return value[0];
}

static void read_seed(const char *value, struct arguments *arguments) {
    arguments->has_random_seed = strcmp(value, "random") == 0;
    if (!arguments->has_random_seed)
        arguments->set.seed = read_count(OPT_SEED, value, 0, UINT64_MAX);
    else if (getentropy(&arguments->set.seed, sizeof arguments->set.seed) < 0)
        die("--seed random: %s", strerror(errno));
}

/* Each ends with a NUL until the terminator is known. */
static void append_key(const char *value, struct arguments *arguments) {
    size_t size = strlen(value) + 1;
    arguments->keys = resize(arguments->keys, arguments->keys_size + size);
    memcpy(arguments->keys + arguments->keys_size, value, size);
    arguments->keys_size += size;
}

/* clang-format off */
static void read_option(enum option_id id, const char *value, struct arguments *arguments) {
    bitsift_options *set = &arguments->set;
    struct list_format *format = &arguments->format;
    switch (id) {
    case OPT_STATE:     arguments->state = value; break;
    case OPT_ALLOW:     arguments->allow_file = value; break;
    case OPT_SOCKETMAP: arguments->socketmap = value; break;
    case OPT_REPLY:     arguments->reply = value; break;
    case OPT_KEY:       append_key(value, arguments); break;
    case OPT_LIMIT:     arguments->limit = read_count(id, value, 0, UINT64_MAX); break;
    case OPT_SHARDS:    arguments->shards = read_count(id, value, 1, MAX_SHARDS); break;
    case OPT_THREADS:   arguments->threads = (unsigned)read_count(id, value, 1, MAX_THREADS); break;
    case OPT_OP:        arguments->operation = read_choice(id, value, operation_name); break;
    case OPT_FROM:
    case OPT_TO:        arguments->exchange_format = read_choice(id, value, format_name); break;
    case OPT_CAPACITY:  set->capacity = read_count(id, value, 1, UINT64_MAX); break;
    case OPT_BITS:      set->bits = read_count(id, value, 1, UINT64_MAX); break;
    case OPT_HASHES:    set->hashes = (uint32_t)read_count(id, value, 1, BITSIFT_MAX_HASHES); break;
    case OPT_LAYOUT:    set->structure = read_choice(id, value, layout_name); break;
    case OPT_KEYS:      set->keys = read_choice(id, value, bitsift_key_kind_name); break;
    case OPT_FUNNEL:    set->funnel = read_choice(id, value, bitsift_funnel_name); break;
    case OPT_BITMAP:    set->structure = BITSIFT_BITMAP; break;
    case OPT_NO_GROW:   set->flags |= BITSIFT_NO_GROW; break;
    case OPT_OVERFILL:  set->flags |= BITSIFT_OVERFILL; break;
    case OPT_SEED:      read_seed(value, arguments); break;
    case OPT_FIELD:     format->field = read_count(id, value, 1, UINT32_MAX); break;
    case OPT_DELIMITER: format->delimiter = read_character(id, value); break;
    case OPT_SPLIT:     format->separator = read_character(id, value); break;
    case OPT_HEADER:    format->has_header = true; break;
    case OPT_NULL:      format->terminator = '\0'; break;
    case OPT_RAW:       format->is_raw = true; break;
    case OPT_QUIET:     silence_warnings(); break;
    case OPT_ERROR_RATE:
        if (!parse_fraction(value, &set->error_rate) || set->error_rate >= 1 ||
            set->error_rate < BITSIFT_MIN_ERROR_RATE)
            refuse(id, value, "a rate from 1e-24 to below 1, such as 0.01, 1% or 1e-6");
        break;
    case OPT_MEMORY:
        if (!parse_size(value, &set->max_bytes) || set->max_bytes == 0)
            refuse(id, value, "a size, such as 1.25GB or 512MiB");
        break;
    case OPT_CHECKPOINT:
        if (!parse_seconds(value, &arguments->checkpoint_seconds))
            refuse(id, value, "a number of seconds");
        break;
    default: break;
    }
}
/* clang-format on */

static enum option_id first_option(uint64_t mask) {
    return (enum option_id)__builtin_ctzll(mask);
}

static void check_combination(const struct arguments *arguments) {
    static const struct {
        enum option_id id;
        uint64_t excludes, needs_one_of;
    } rules[] = {
        {OPT_BITMAP,
         (SET_OPTIONS | OPTION(OVERFILL) | OPTION(ALLOW) | OPTION(FUNNEL)) &
             ~(OPTION(BITMAP) | OPTION(MEMORY) | OPTION(KEYS)),
         0},
        {OPT_SORT, OPTION(INVERT) | OPTION(CHECKPOINT), OPTION(BITMAP) | OPTION(STATE)},
        {OPT_CHECKPOINT, 0, OPTION(STATE)},
        {OPT_ANSWERS, OPTION(INVERT) | OPTION(COUNT) | OPTION(SILENT) | OPTION(SPLIT), 0},
        {OPT_KEY, OPTION(FIELD) | OPTION(HEADER), 0},
        {OPT_LIST, OPTION(KEY) | OPTION(REMOVE), 0},
        {OPT_SPLIT, OPTION(FIELD), 0},
        {OPT_SHARDS, OPTION(BITS) | OPTION(BITMAP), 0},
        {OPT_DELIMITER, 0, OPTION(FIELD)},
        {OPT_BITS, 0, OPTION(HASHES)},
        {OPT_HASHES, 0, OPTION(BITS)},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        uint64_t excluded = arguments->given & rules[i].excludes, needed = rules[i].needs_one_of;
        if (!(arguments->given >> rules[i].id & 1))
            continue;
        if (excluded)
            die("%s cannot be used with %s", option_phrase(rules[i].id).text,
                option_phrase(first_option(excluded)).text);
        if (needed && !(arguments->given & needed))
            die("%s needs %s", option_phrase(rules[i].id).text,
                option_phrase((enum option_id)(63 - __builtin_clzll(needed))).text);
    }
}

/* The library takes text, its default, for a kind that was left open. */
static void check_text_keys(const struct arguments *arguments) {
    bool needs_integers = GIVEN(arguments, BITMAP) || arguments->set.funnel >= BITSIFT_FUNNEL_INT;
    if (!needs_integers || !GIVEN(arguments, KEYS) || arguments->set.keys != BITSIFT_KEYS_TEXT)
        return;
    /* A state would contradict the option as soon as it was made. */
    if (arguments->state)
        die("--bitmap holds only integers, so it cannot be used with --keys text");
    warning("--keys text has no effect, as %s takes only integers: 01 and 1 are one key",
            GIVEN(arguments, BITMAP) ? "--bitmap" : "this --funnel");
}

static void check_operands(const struct command *command, const struct arguments *arguments) {
    size_t most = GIVEN(arguments, KEY) || GIVEN(arguments, LIST) ? 1 : command->most_operands;
    if (arguments->operand_count < command->least_operands)
        die("missing argument; usage: bitsift %s %s", command->name, command->operands);
    if (arguments->operand_count > most)
        die("unexpected argument '%s'; see 'bitsift %s --help'", arguments->operands[most],
            command->name);
}

static void terminate_keys(struct arguments *arguments) {
    char terminator = arguments->format.terminator;
    for (size_t i = 0; terminator && i < arguments->keys_size; i++) {
        if (arguments->keys[i] == terminator)
            die("--key holds a line end; add -z to take it as one key");
        if (!arguments->keys[i])
            arguments->keys[i] = terminator;
    }
}

static unsigned default_threads(void) {
    unsigned cores = bitsift_usable_cores();
    /* More would only queue at the filter. */
    return cores < MOST_DEFAULT_THREADS ? cores : MOST_DEFAULT_THREADS;
}

struct getopt_tables {
    char letters[2 * OPTION_COUNT + 2];
    struct option names[OPTION_COUNT + 1];
};

static void make_tables(struct getopt_tables *tables) {
    *tables = (struct getopt_tables){.letters = ":"};
    char *letter = tables->letters + 1;
    struct option *name = tables->names;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (spec->name)
            *name++ = (struct option){spec->name, spec->value != NULL, NULL, LONG_ONLY + id};
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->value)
            *letter++ = ':';
    }
}

static enum option_id identify(const struct command *command, int code, char **argv) {
    const char *typed = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (code == ':')
        die("%s needs a value", typed);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const char *name = option_specs[id].name;
        /* No abbreviations: a new option must not break a script. */
        if (code == LONG_ONLY + id ? strncmp(typed + 2, name, strlen(name)) == 0
                                   : code == option_specs[id].letter)
            return (enum option_id)id;
    }
    char letter[] = {'-', (char)optopt, '\0'};
    die("unknown option '%s'; see 'bitsift %s --help'",
        code == '?' && optopt && optopt < LONG_ONLY ? letter : typed, command->name);
}

void parse_arguments(const struct command *command, int argc, char **argv,
                     struct arguments *arguments) {
    *arguments = (struct arguments){.set = BITSIFT_OPTIONS_INIT,
                                    .format = {.terminator = '\n', .delimiter = '\t'},
                                    .threads = default_threads(),
                                    .limit = UINT64_MAX,
                                    .checkpoint_seconds = 60};
    struct getopt_tables tables;
    make_tables(&tables);
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1;) {
        enum option_id id = identify(command, code, argv);
        if (!((command->options | COMMON_OPTIONS) >> id & 1))
            die("%s does not apply to %s; see 'bitsift %s --help'", option_phrase(id).text,
                command->name, command->name);
        if (arguments->given >> id & 1 && option_specs[id].value && id != OPT_KEY)
            die("%s is given twice", option_phrase(id).text);
        arguments->given |= UINT64_C(1) << id;
        if (id == OPT_HELP)
            return;
        read_option(id, optarg, arguments);
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    check_combination(arguments);
    check_operands(command, arguments);
    check_text_keys(arguments);
    terminate_keys(arguments);
}
