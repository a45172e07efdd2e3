/* RedisBloom's dump in a file. The file has either the chunks of BF.SCANDUMP one after another, or
 * the BF.LOADCHUNK commands that `redis-cli --pipe` would send. Those may be for
 * several filters. */
#ifndef COMMANDS_REDISBLOOM_FILE_H
#define COMMANDS_REDISBLOOM_FILE_H

#include "options/job.h"

#include <stdio.h>

/* The file's size is 0 if it is not known. Dies on failure. */
bitsift_set *read_redisbloom_file(FILE *file, uint64_t size, const char *name,
                                  const struct job *job);

#endif
