/* The command line, parsed and checked. */
#ifndef ARGS_ARGUMENTS_H
#define ARGS_ARGUMENTS_H

#include "args/options.h"
#include "input/lists.h"

#define NO_LIMIT UINT64_MAX

struct arguments {
    uint64_t given; /* a mask of options */
    bitsift_options set;
    bool has_random_seed;
    struct syntax syntax;
    unsigned threads;
    uint64_t limit, shards;
    double checkpoint_seconds;
    const char *state, *output_directory, *temporary_directory, *allow_file, *socketmap, *reply;
    bitsift_operation operation;
    enum exchange_format exchange_format;
    const char *filter_name;
    struct buffer typed_keys; /* those of -k, as the text of a list */
    char **operands;
    size_t operand_count;
};

#define GIVEN(arguments, id) has_option((arguments)->given, OPT_##id)

void free_arguments(struct arguments *arguments);

/* The lists to read: the -k keys, the operands from `first` on, or else standard input. Dies if one
 * cannot be read. */
struct lists lists_of(const struct arguments *arguments, size_t first);

#endif
