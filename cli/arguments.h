/* The command line, parsed and checked. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include "bitsift.h"
#include "options.h"

/* How a list divides into keys. */
struct list_format {
    char terminator;
    bool is_raw, has_header;
    uint64_t field; /* from 1; 0 for the whole line */
    char delimiter;
    char separator; /* of --split, or 0 */
};

struct arguments {
    uint64_t given; /* a mask of OPTION() */
    bitsift_options set;
    bool has_random_seed;
    struct list_format format;
    unsigned threads;
    uint64_t limit, shards;
    double checkpoint_seconds;
    const char *state, *allow_file, *socketmap, *reply;
    bitsift_operation operation;
    enum format exchange_format;
    char *keys; /* those of -k, as the text of a list */
    size_t keys_size;
    char **operands;
    size_t operand_count;
};

#define GIVEN(arguments, name) (((arguments)->given & OPTION(name)) != 0)

struct command {
    const char *name, *operands, *summary;
    const char *details; /* with examples */
    uint64_t options;
    size_t least_operands, most_operands;
    int (*run)(const struct arguments *arguments);
};

/* `argv[0]` is the command's name. Dies on a mistake. With --help, nothing else is checked. */
void parse_arguments(const struct command *command, int argc, char **argv,
                     struct arguments *arguments);

#endif
