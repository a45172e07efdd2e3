/* Reads a command's arguments by the option table. */
#ifndef ARGS_PARSE_H
#define ARGS_PARSE_H

#include "options/command.h"

/* `argv[0]` is the command's name. Dies at a mistake, but checks nothing that follows --help. */
struct job parse_arguments(const struct command *command, int argc, char **argv);

#endif
