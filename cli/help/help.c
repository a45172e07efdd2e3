#include "help/help.h"

#include "commands/commands.h"

#include <string.h>

const struct overview overview = {
    .purpose = "have I seen this before? For billions of keys, in little memory.",
    .usage = "bitsift COMMAND [OPTION...] [ARGUMENT...]",
    .terms = "bitsift takes a key from each line of its input; by default the key is the whole\n"
             "line. The keys that it has seen make up a set. A set is usually a Bloom filter,\n"
             "which keeps a few bits for each key. A filter never misses a key that was added,\n"
             "but it takes a new key for a known one at an error rate that you choose. A set of\n"
             "integers can instead be a bitmap, which makes no mistakes.\n",
    .examples = "bitsift dedup urls.txt > unique.txt\n"
                "bitsift plan -n 1B -p 1%\n"
                "bitsift create --keys domain spam.bsf spam.txt\n"
                "bitsift check spam.bsf -k bob@spam.example\n",
    .sets = "A SET is a file or, for dedup, create, add, remove, check, allow, info and copy,\n"
            "redis://[USER:PASSWORD@]HOST:PORT/KEY. valkey:// means the same.\n",
    .exit_status = "0 success, 1 check selected nothing, 2 error, 3 the filter is full.\n",
    .environment = "BITSIFT_REDIS_USER, BITSIFT_REDIS_PASSWORD and BITSIFT_REDIS_TIMEOUT\n"
                   "(in seconds) apply to a server, and BITSIFT_REDIS_DB is its database number.\n"
                   "BITSIFT_REDIS_EVICTABLE=1 accepts a server that may evict a new set.\n"
                   "BITSIFT_TIME (seconds since 1970) replaces the tool's clock for a window.\n"
                   "BITSIFT_KERNEL=portable turns off vector code.\n",
    .more_help =
        "'bitsift COMMAND --help' lists a command's options; 'bitsift --version' the version.\n",
};

const struct group_heading group_headings[] = {
    {SET_OPTIONS, "Making a set"},
    {LIST_OPTIONS, "Reading lists"},
    {0},
};

const char note_on_set_options[] =
    "The options for making a set, such as -n and --keys, are accepted too, and must\n"
    "agree with the saved set.\n";

static void print_indented(FILE *out, const char *lines) {
    while (*lines) {
        const char *end = strchr(lines, '\n') + 1;
        fprintf(out, "  %.*s", (int)(end - lines), lines);
        lines = end;
    }
}

static void print_examples(FILE *out, const char *examples) {
    bool is_one = count_byte(examples, strlen(examples), '\n') == 1;
    fputs(is_one ? "\nExample:\n" : "\nExamples:\n", out);
    print_indented(out, examples);
}

void print_overview(FILE *out) {
    fprintf(out, "bitsift: %s\n\nUsage: %s\n\nCommands:\n", overview.purpose, overview.usage);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    print_examples(out, overview.examples);
    fprintf(out, "\n%s\nExit status: %s\nEnvironment: %s\n%s", overview.sets, overview.exit_status,
            overview.environment, overview.more_help);
}

static void print_options(const char *heading, option_mask options) {
    printf("\n%s:\n", heading);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (!has_option(options, id))
            continue;
        char letter[4] = "", name[32] = "";
        if (spec->letter)
            snprintf(letter, sizeof letter, "-%c%s", spec->letter, spec->name ? "," : "");
        if (spec->name)
            snprintf(name, sizeof name, "--%s %s", spec->name, spec->value ? spec->value : "");
        printf("  %-4s%-22s%s\n", letter, name, spec->help);
    }
}

void print_help(const struct command *command) {
    printf("Usage: bitsift %s [OPTION...] %s\n\n%s.\n", command->name, command->operands,
           command->summary);
    if (command->details)
        fputs(command->details, stdout);
    print_examples(stdout, command->examples);

    option_mask listed = listed_options(command);
    print_options("Options", listed & ~options_in(command->groups));
    for (const struct group_heading *heading = group_headings; heading->text; heading++)
        if (command->groups & heading->group)
            print_options(heading->text, listed & options_in(heading->group));
    if (command->checks_set_options)
        printf("\n%s", note_on_set_options);
}
