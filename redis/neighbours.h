/* Other modules that want the BF commands. A server aborts if one of them finds a name taken. */
#ifndef NEIGHBOURS_H
#define NEIGHBOURS_H

#include "server.h"

bool is_command_taken(Context *context, const char *name);

/* Whether the server's command line or configuration file loads RedisBloom or valkey-bloom. */
bool is_bloom_module_listed(void);

#endif
