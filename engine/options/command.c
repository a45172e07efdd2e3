#include "options/command.h"

#include "common/paths.h"

option_mask listed_options(const struct command *command) {
    option_mask grouped = options_in(command->groups) & ~command->except;
    return grouped | command->options | OPTION(QUIET) | OPTION(HELP);
}

option_mask accepted_options(const struct command *command) {
    option_mask unlisted = command->checks_set_options ? options_in(SET_OPTIONS) : 0;
    return listed_options(command) | unlisted;
}

void set_option(struct job *job, const struct command *command, enum option_id id,
                const char *value) {
    const struct option_spec *spec = &option_specs[id];
    if (!has_option(accepted_options(command), id))
        die("%s does not apply to %s; see 'bitsift %s --help'", option_phrase(spec).text,
            command->name, command->name);
    if (has_option(job->given, id) && spec->value && !spec->may_repeat)
        die("%s is given twice", option_phrase(spec).text);
    if (spec->value && !value)
        die("%s needs a value", option_phrase(spec).text);
    if (value && !spec->value)
        die("%s takes no value", option_phrase(spec).text);
    if (spec->names_file && value && !value[0])
        die("%s needs the name of a %s", option_phrase(spec).text,
            strcmp(spec->value, "DIR") ? "file" : "directory");
    if (spec->names_file && value && id != OPT_STATE)
        refuse_url(value);
    job->given |= (option_mask)1 << id;
    append(&job->given_options, &(struct given_option){id, value}, sizeof(struct given_option));
    if (spec->read)
        spec->read(spec, value, job);
}

static const struct option_spec *last_option(option_mask options) {
    while (options & (options - 1))
        options &= options - 1;
    return first_option(options);
}

static void check_combination(option_mask given) {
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

static void check_operands(const struct command *command, const struct job *job) {
    bool takes_only_a_set = GIVEN(job, KEY) || GIVEN(job, LIST);
    size_t most = takes_only_a_set ? 1 : command->most_operands;
    if (job->operand_count < command->least_operands)
        die("missing argument; usage: bitsift %s %s", command->name, command->operands);
    if (job->operand_count > most)
        die("unexpected argument '%s'; see 'bitsift %s --help'", job->operands[most],
            command->name);
}

/* Text is the library's default, so it cannot tell --keys text from no --keys at all, and would
 * change it to integers without a word. */
static void check_text_keys(const struct job *job) {
    bool needs_integers = GIVEN(job, BITMAP) || job->set.funnel >= BITSIFT_FUNNEL_INT;
    if (needs_integers && GIVEN(job, KEYS) && job->set.keys == BITSIFT_KEYS_TEXT)
        die("%s holds only integers, so it cannot be used with --keys text",
            GIVEN(job, BITMAP) ? "--bitmap" : "a set with this --funnel");
}

static void check_framing(const struct job *job) {
    enum framing framing = job->syntax.framing;
    if (framing == FRAMING_LINES && GIVEN(job, FIELD))
        die("--format lines has no fields, so it cannot be used with --field");
    if ((framing == FRAMING_LINES || framing == FRAMING_JSONL) && GIVEN(job, DELIMITER))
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

void settle_job(struct job *job, const struct command *command) {
    job->command = command->name;
    check_combination(job->given);
    check_operands(command, job);
    check_text_keys(job);
    terminate_typed_keys(&job->typed_keys, job->syntax.terminator);
    check_framing(job);
    choose_format(&job->syntax);
}
