/* The table of commands. A new command is one file that defines a struct command, and a row in
 * commands.c. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "options/command.h"

/* In the order of the help. A NULL ends it. */
extern const struct command *const commands[];

/* Dies if there is none of that name. */
const struct command *find_command(const char *name);

#endif
