#ifndef COMMANDS_H
#define COMMANDS_H

#include "arguments.h"
#include "target.h"

extern const struct command dedup_command, plan_command, create_command, add_command, check_command,
    allow_command, info_command, verify_command, merge_command, list_command, import_command,
    export_command, copy_command, serve_command;

/* Puts the lists' keys on the allowlist or takes them off. Returns an exit status. */
int edit_allowlist(struct target target, const struct arguments *arguments,
                   const struct lists *lists);

#endif
