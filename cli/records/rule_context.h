/* What the earlier lines of a blocklist say about how to read a chunk's rules. */
#ifndef RECORDS_RULE_CONTEXT_H
#define RECORDS_RULE_CONTEXT_H

#include <stdbool.h>

/* It starts as all zeros, and is copied with each chunk. */
struct rule_context {
    bool is_adblock_list;
};

#endif
