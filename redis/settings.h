/* The module's settings. They decide only what a primary does: replicas are sent the outcome. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "server.h"

/* RedisBloom's limits. */
enum { MAX_BF_CAPACITY = 1 << 30, MAX_BF_EXPANSION = 32768 };

struct settings {
    double error_rate;
    long long initial_size, expansion, max_filter_bytes;
    bool wants_bf_commands, wants_huge_pages;
    int databases; /* the server's own setting */
};

extern struct settings settings;

/* The arguments are those after the module's path. */
bool register_settings(Context *context, String **argv, int argc);

#endif
