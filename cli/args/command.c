#include "args/command.h"

uint64_t listed_options(const struct command *command) {
    uint64_t grouped = options_in(command->groups) & ~command->except;
    return grouped | command->options | OPTION(QUIET) | OPTION(HELP);
}

uint64_t accepted_options(const struct command *command) {
    uint64_t unlisted = command->checks_set_options ? options_in(SET_OPTIONS) : 0;
    return listed_options(command) | unlisted;
}
