/* Picks the command, and prints help. The man page is made from that help, and the shells'
 * completions read it. */
#include "commands/commands.h"
#include "output.h"
#include "remote/address.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &dedup_command,  &plan_command,   &create_command, &add_command,   &check_command,
    &allow_command,  &info_command,   &verify_command, &merge_command, &list_command,
    &import_command, &export_command, &copy_command,   &serve_command,
};

enum { COMMAND_COUNT = sizeof commands / sizeof(const struct command *) };

static void print_overview(FILE *out) {
    fputs("bitsift: have I seen this before? For billions of keys, in little memory.\n\n"
          "Usage: bitsift COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\nExamples:\n"
        "  bitsift dedup urls.txt > unique.txt\n"
        "  bitsift plan -n 1B -p 1%\n"
        "  bitsift create --keys domain spam.bsf spam.txt\n"
        "  bitsift check spam.bsf -k bob@spam.example\n"
        "\nA SET is a file or, for dedup, create, add, check, allow, info and copy,\n"
        "redis://[USER:PASSWORD@]HOST:PORT/KEY. valkey:// means the same.\n"
        "\nExit status: 0 success, 1 check selected nothing, 2 error, 3 the filter is full.\n"
        "\nEnvironment: BITSIFT_REDIS_USER, BITSIFT_REDIS_PASSWORD and BITSIFT_REDIS_TIMEOUT\n"
        "(in seconds) apply to a server, and BITSIFT_REDIS_DB is its database number.\n"
        "BITSIFT_KERNEL=portable turns off vector code.\n"
        "\n'bitsift COMMAND --help' lists a command's options; 'bitsift --version' the version.\n",
        out);
}

static void print_help(const struct command *command) {
    printf("Usage: bitsift %s [OPTION...] %s\n\n%s.\n%s\nOptions:\n", command->name,
           command->operands, command->summary, command->details);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_specs[id];
        if (!((command->options | COMMON_OPTIONS) >> id & 1))
            continue;
        char letter[4] = "", name[32] = "";
        if (spec->letter)
            snprintf(letter, sizeof letter, "-%c%s", spec->letter, spec->name ? "," : "");
        if (spec->name)
            snprintf(name, sizeof name, "--%s %s", spec->name, spec->value ? spec->value : "");
        printf("  %-4s%-22s%s\n", letter, name, spec->help);
    }
}

static const struct command *find_command(const char *name) {
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    die("unknown command '%s'; see 'bitsift --help'", name);
}

static int run_command(int argc, char **argv) {
    const struct command *command = find_command(argv[0]);
    struct arguments arguments;
    parse_arguments(command, argc, argv, &arguments);
    int exit_status = 0;
    if (GIVEN(&arguments, HELP))
        print_help(command);
    else
        exit_status = command->run(&arguments);
    free(arguments.keys);
    return exit_status;
}

/* Otherwise a set's file could take the number of a closed stream, and have lines written into it.
 * Each stands in the wrong direction, so that using it still fails. */
static void hold_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            _exit(EXIT_ERROR);
}

int main(int argc, char **argv) {
    hide_credentials(argc, argv);
    hold_closed_streams();
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_ERROR;
    }
    int exit_status = 0;
    bool wants_help =
        !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (wants_help && argc > 2)
        print_help(find_command(argv[2]));
    else if (wants_help)
        print_overview(stdout);
    else if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
        printf("bitsift %s (%s kernel)\n", bitsift_version(), bitsift_kernel_name());
    else
        exit_status = run_command(argc - 1, argv + 1);
    flush_output();
    return exit_status;
}
