/* What each list of a rebuild has given, by which a failed download is told from a list. */
#ifndef COMMANDS_YIELD_H
#define COMMANDS_YIELD_H

#include "run/pass.h"

/* Starts as all zeros. */
struct yield {
    uint64_t records, invalid_lines;
    bool has_text; /* other than white space */
    bool has_key;
    bool is_web_page;
};

/* A pass's `watch`. The context is an array with a yield for each list. */
void note_yield(void *yields, const struct batch *batch);

/* Whether the lists may take the place of those of a set that exists. If not, it says why. */
bool can_rebuild_from(const struct lists *lists, const struct yield *yields);

/* For a run that has failed at a line, as the cause that lies behind that. */
void name_web_pages(const struct lists *lists, const struct yield *yields);

#endif
