/* A job is what a command is asked to do: its options and its operands. */
#ifndef OPTIONS_JOB_H
#define OPTIONS_JOB_H

#include "input/lists.h"
#include "options/options.h"

#define NO_LIMIT UINT64_MAX

struct given_option {
    enum option_id id;
    const char *value;
};

struct job {
    const char *command;
    option_mask given;
    struct buffer given_options; /* in their order */
    bitsift_options set;
    bool has_random_seed;
    struct syntax syntax;
    unsigned threads;
    uint64_t limit, shards;
    double checkpoint_seconds;
    struct buffer seen; /* pointers to the paths */
    const char *state, *output, *dropped, *output_directory, *temporary_directory, *allow_file,
        *socketmap, *reply;
    bitsift_operation operation;
    enum bitsift_format_number exchange_format;
    const char *filter_name;
    struct buffer typed_keys; /* those of -k, as the text of a list */
    const char *const *operands;
    size_t operand_count;
    struct result *result; /* for a command of jobs.h to fill in */
};

#define GIVEN(job, id) has_option((job)->given, OPT_##id)

struct job default_job(void);

/* The lists to read: the -k keys, the operands from `first` on, or else standard input. Dies if one
 * cannot be read. The operand before them, if there is one, is the set. */
struct lists lists_of(const struct job *job, size_t first);
/* The same for those of --seen. */
struct lists seen_lists_of(const struct job *job);

#endif
