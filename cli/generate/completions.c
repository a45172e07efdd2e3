/* Both shells complete the same things: the commands, the options that a command's help lists, the
 * choices of an option that has some, and file names where a file may stand. */
#include "generate/generate.h"

#include "commands/commands.h"

#include <stdio.h>

/* Such as "-n --capacity", with that text between the two. */
static void print_spellings(const struct option_spec *spec, const char *between) {
    if (spec->letter)
        printf("-%c%s", spec->letter, spec->name ? between : "");
    if (spec->name)
        printf("--%s", spec->name);
}

static void print_options_of(const struct command *command) {
    const char *before = "";
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (has_option(listed_options(command), id)) {
            fputs(before, stdout);
            print_spellings(&option_specs[id], " ");
            before = " ";
        }
    }
}

static void print_choices(const struct option_spec *spec) {
    unsigned first = (unsigned)spec->least;
    for (unsigned i = first; spec->choices(i); i++)
        printf("%s%s", i > first ? " " : "", spec->choices(i));
}

/* ---- bash ---- */

static void print_bash_value_case(const struct option_spec *spec) {
    fputs("        ", stdout);
    print_spellings(spec, " | ");
    if (spec->names_file) {
        puts(") return 0 ;;");
    } else if (spec->choices) {
        fputs(") words='", stdout);
        print_choices(spec);
        puts("' ;;");
    } else {
        puts(") ;;");
    }
}

void print_bash_completion(void) {
    fputs("# " GENERATED_NOTICE "\n"
          "\n"
          "# Returning early leaves the word to bash, which completes it as a file name.\n"
          "_bitsift() {\n"
          "    local typed=$2 previous=$3 command=${COMP_WORDS[1]} words=\n"
          "    # Bash makes three words of --keys=url.\n"
          "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "\n"
          "    if ((COMP_CWORD == 1)) && [[ $typed == -* ]]; then\n"
          "        words='--help --version'\n"
          "    elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then\n"
          "        words='",
          stdout);
    for (size_t i = 0; commands[i]; i++)
        printf("%s%s", i ? " " : "", commands[i]->name);
    fputs("'\n"
          "    else\n"
          "        case $previous in\n",
          stdout);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (option_specs[id].value)
            print_bash_value_case(&option_specs[id]);
    fputs("        *)\n"
          "            [[ $typed == -* ]] || return 0\n"
          "            case $command in\n",
          stdout);
    for (size_t i = 0; commands[i]; i++) {
        printf("            %s) words='", commands[i]->name);
        print_options_of(commands[i]);
        puts("' ;;");
    }
    fputs("            esac\n"
          "            ;;\n"
          "        esac\n"
          "    fi\n"
          "    compopt +o default\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n"
          "}\n"
          "\n"
          "complete -o default -F _bitsift bitsift\n",
          stdout);
}

/* ---- zsh ---- */

/* For a description inside single quotes, and perhaps inside brackets too. */
static void print_zsh_text(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '\'')
            fputs("'\\''", stdout);
        else if (*at == ']')
            fputs("\\]", stdout);
        else
            putchar(*at);
    }
}

/* One spelling of an option, and its specification for _arguments. There `joiner` says how the
 * value may be attached to it. */
static void print_zsh_spec(const struct option_spec *spec, const char *spelling,
                           const char *joiner) {
    printf("    %s '*%s%s[", spelling, spelling, spec->value ? joiner : "");
    print_zsh_text(spec->help);
    putchar(']');
    if (spec->names_file) {
        printf(":%s:_files", spec->value);
    } else if (spec->choices) {
        printf(":%s:(", spec->value);
        print_choices(spec);
        putchar(')');
    } else if (spec->value) {
        printf(":%s: ", spec->value);
    }
    puts("'");
}

void print_zsh_completion(void) {
    fputs("#compdef bitsift\n"
          "# " GENERATED_NOTICE "\n"
          "\n"
          "local command=$words[2] name\n"
          "local -a names specs summaries\n"
          "local -A spec_of\n"
          "\n"
          "summaries=(\n",
          stdout);
    for (size_t i = 0; commands[i]; i++) {
        printf("    '%s:", commands[i]->name);
        print_zsh_text(commands[i]->summary);
        puts("'");
    }
    puts(")\n\nspec_of=(");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        char letter[] = {'-', spec->letter, '\0'};
        if (spec->letter)
            print_zsh_spec(spec, letter, "+");
        if (spec->name)
            print_zsh_spec(spec, option_phrase(spec).text, "=");
    }
    fputs(")\n"
          "\n"
          "if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then\n"
          "    compadd -- --help --version\n"
          "    return\n"
          "elif ((CURRENT == 2)) || [[ $command == help ]]; then\n"
          "    _describe command summaries\n"
          "    return\n"
          "fi\n"
          "\n"
          "case $command in\n",
          stdout);
    for (size_t i = 0; commands[i]; i++) {
        printf("%s) names=(", commands[i]->name);
        print_options_of(commands[i]);
        puts(") ;;");
    }
    fputs("esac\n"
          "for name in $names; do\n"
          "    specs+=($spec_of[$name])\n"
          "done\n"
          "shift words\n"
          "((CURRENT--))\n"
          "_arguments -s -S $specs '*:file:_files'\n",
          stdout);
}
