/* The counts of INFO bitsift. */
#ifndef STATISTICS_H
#define STATISTICS_H

#include "value.h"

/* Of items, since the server started. Only the main thread counts them. */
struct operations {
    uint64_t adds, refused_adds, lookups, removals;
};

extern struct operations operations;

bool register_statistics(Context *context);

/* Call it whenever a value may have been made or changed. */
void count_value(struct value *value);
/* For a value that is about to be freed, on any thread. */
void uncount_value(struct value *value);
/* An add has found no room. The set counts as full until it next changes. */
void note_refused_adds(struct value *value, size_t count);

#endif
