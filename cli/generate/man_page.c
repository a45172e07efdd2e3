#include "generate/generate.h"

#include "commands/commands.h"
#include "help/help.h"

/* roff would turn these into typographic characters, which a shell does not take. */
static const char *escape_for(char character) {
    switch (character) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '~':
        return "\\(ti";
    case '^':
        return "\\(ha";
    default:
        return NULL;
    }
}

static void print_text(const char *text) {
    for (const char *at = text; *at; at++) {
        bool starts_line = at == text || at[-1] == '\n';
        if (starts_line && *at == '.')
            fputs("\\&", stdout); /* or the line would be a request */
        if (escape_for(*at))
            fputs(escape_for(*at), stdout);
        else
            putchar(*at);
    }
}

/* The text goes between two pieces of roff, which are printed as they are. */
static void print_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

static void print_examples(const char *examples) {
    print_between(".PP\n.EX\n", examples, ".EE\n");
}

static void print_command(const struct command *command) {
    print_between(".SS bitsift ", command->name, " [OPTION...]");
    print_between(command->operands[0] ? " " : "", command->operands, "\n");
    print_between(".PP\n", command->summary, ".\n");
    if (command->details)
        print_text(command->details);
    print_examples(command->examples);
    const char *before = ".PP\nOptions: \\%";
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (has_option(listed_options(command), id)) {
            print_between(before, option_phrase(&option_specs[id]).text, "");
            before = ",\n\\%";
        }
    }
    puts(".");
    if (command->checks_set_options)
        print_text(note_on_set_options);
}

static void print_options_of_group(unsigned group) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (spec->group != group)
            continue;
        fputs(".TP\n\\fB", stdout);
        if (spec->letter && spec->name)
            printf("\\-%c, ", spec->letter);
        print_text(option_phrase(spec).text);
        if (spec->value)
            print_between(" ", spec->value, "");
        print_between("\\fR\n", spec->help, "\n");
    }
}

void print_man_page(void) {
    puts(".\\\" " GENERATED_NOTICE);
    puts(".TH BITSIFT 1 \"\" bitsift\n.nr HY 0\n.nh\n.ad l");
    print_between(".SH NAME\nbitsift \\- ", overview.purpose, "\n");
    print_between(".SH SYNOPSIS\n", overview.usage, "\n");
    print_between(".SH DESCRIPTION\n.PP\n", overview.terms, "");
    print_between(".PP\n", overview.sets, "");
    print_between(".PP\n", overview.more_help, "");
    print_examples(overview.examples);

    puts(".SH COMMANDS");
    for (size_t i = 0; commands[i]; i++)
        print_command(commands[i]);

    puts(".SH OPTIONS");
    print_options_of_group(0);
    for (const struct group_heading *heading = group_headings; heading->text; heading++) {
        print_between(".SS ", heading->text, "\n");
        print_options_of_group(heading->group);
    }
    print_between(".SH EXIT STATUS\n", overview.exit_status, "");
    print_between(".SH ENVIRONMENT\n", overview.environment, "");
}
