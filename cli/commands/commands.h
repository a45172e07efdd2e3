#ifndef COMMANDS_H
#define COMMANDS_H

#include "arguments.h"
#include "survey.h"

extern const struct command dedup_command, plan_command, create_command, add_command, check_command,
    allow_command, info_command, verify_command, merge_command, list_command, import_command,
    export_command;

/* Puts the lists' keys on the allowlist or takes them off. Returns an exit status. */
int edit_allowlist(bitsift_set *set, const char *path, const struct arguments *arguments,
                   const struct lists *lists);

#endif
