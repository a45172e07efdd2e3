/* The event loop of the serve command. */
#ifndef SOCKETMAP_SERVER_H
#define SOCKETMAP_SERVER_H

#include "options/job.h"

/* Answers from the set at `path` until SIGINT or SIGTERM. Returns a job status. */
int serve_socketmap(const char *path, const char *reply, const struct job *job);

#endif
