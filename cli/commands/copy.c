#include "commands.h"

#include "remote/address.h"
#include "target.h"

static void save_over_a_set(const bitsift_set *set, const char *path,
                            const struct arguments *arguments) {
    struct arguments replacing = *arguments;
    /* Only a set: the arguments may be swapped, or name the user's list. */
    if (holds_a_set(path))
        replacing.given |= OPTION(FORCE);
    check_can_save(path, &replacing);
    save_set(set, path, &replacing);
}

static int run(const struct arguments *arguments) {
    const char *from = arguments->operands[0], *to = arguments->operands[1];
    if (are_one_file(from, to))
        die("%s is both the input and the output", from);
    bitsift_set *set =
        is_address(from) ? remote_download(from) : open_set(from, arguments, BITSIFT_SHARED);
    if (is_address(to))
        remote_upload(set, to, GIVEN(arguments, FORCE));
    else
        save_over_a_set(set, to, arguments);
    bitsift_free(set);
    return 0;
}

const struct command copy_command = {
    "copy",
    "SET SET",
    "Copy a set between a file and a server",
    "A set at the target is replaced in one step; anything else only with --force.\n"
    "\n"
    "Examples:\n"
    "  bitsift copy seen.bsf redis://localhost:6379/seen\n"
    "  bitsift copy redis://localhost:6379/seen backup.bsf\n",
    OPTION(FORCE),
    2,
    2,
    run,
};
