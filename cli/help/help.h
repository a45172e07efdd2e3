/* The text of --help, made from the tables of commands and options. The man page shares
 * its words. */
#ifndef HELP_HELP_H
#define HELP_HELP_H

#include "options/command.h"

#include <stdio.h>

/* What is said of the tool as a whole. All but the first two are whole lines. */
struct overview {
    const char *purpose, *usage;
    const char *terms; /* only in the man page */
    const char *examples, *sets, *exit_status, *environment, *more_help;
};

extern const struct overview overview;

struct group_heading {
    enum option_group group;
    const char *text;
};

/* A row with no text ends it. */
extern const struct group_heading group_headings[];

/* For a command that checks_set_options. */
extern const char note_on_set_options[];

void print_overview(FILE *out);
void print_help(const struct command *command);

#endif
