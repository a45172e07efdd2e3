/* The commands that every front end has. Each fills in its job's result. */
#ifndef JOBS_JOBS_H
#define JOBS_JOBS_H

#include "options/command.h"

extern const struct command dedup_command, check_command;

#endif
