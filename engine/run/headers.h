/* Decides which lists' headers are printed, and refuses lists that do not go together. */
#ifndef RUN_HEADERS_H
#define RUN_HEADERS_H

#include "common/phrases.h"
#include "run/pass.h"

/* What is known of the run's first list. It starts as all zeros. */
struct first_list {
    bool has_come;
    bool is_json;
    char delimiter;     /* 0 if each record is one piece of text */
    struct phrase form; /* as a message calls it */
    bool has_header, is_header_doubtful;
    struct buffer names, header;
};

/* For each batch that starts a list, in input order. It fills in the batch's position as to its
 * header and its failure. The keys of a lookup must have been answered. */
void place_header(struct first_list *first, const struct pass *pass, struct batch *batch);

#endif
