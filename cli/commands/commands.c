#include "commands/commands.h"

#include "jobs/jobs.h"

#include <string.h>

extern const struct command plan_command, create_command, add_command, remove_command,
    allow_command, info_command, verify_command, merge_command, list_command, import_command,
    export_command, copy_command, serve_command;

const struct command *const commands[] = {
    &dedup_command,  &plan_command,  &create_command, &add_command,
    &remove_command, &check_command, &allow_command,  &info_command,
    &verify_command, &merge_command, &list_command,   &import_command,
    &export_command, &copy_command,  &serve_command,  NULL,
};

const struct command *find_command(const char *name) {
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    if (name[0] == '-')
        die("'%s' is no command, and options come after the command; see 'bitsift --help'", name);
    die("unknown command '%s'; see 'bitsift --help'", name);
}
