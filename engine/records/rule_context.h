/* What the earlier lines of a blocklist say about how to read a chunk's rules. */
#ifndef RECORDS_RULE_CONTEXT_H
#define RECORDS_RULE_CONTEXT_H

#include "bitsift_front_ends.h"

/* It starts as all zeros, and is copied with each chunk. */
struct rule_context {
    bool holds_rules; /* the command can wait for the lists' end, so rules can be cancelled */
    bool has_begun;
    bitsift_rule_reader at_start, at_end; /* of the chunk */
};

#endif
