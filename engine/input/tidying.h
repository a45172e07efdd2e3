/* Turns a list's bytes into text with LF for its line ends, and refuses those that are no text. */
#ifndef INPUT_TIDYING_H
#define INPUT_TIDYING_H

#include "input/source.h"
#include "records/format.h"

/* How a saved set starts. */
#define SET_MAGIC "\211BSF"

/* For one list. It starts as all zeros. */
struct tidying {
    bool is_encoding_known, is_mark_known, are_line_ends_known;
    bool has_mark; /* UTF-8's was cut off */
    bool is_utf16;
    bool ends_lines_with_cr, follows_cr;
    size_t inspected; /* how much of the start has been searched for NUL */
};

/* Reads more of the list, as the source's own `read` does, and may put another source in its place.
 * The text in `request->into` must hold all that came so far, until `are_line_ends_known`. Until
 * then the text may also change, and must not be given out. */
enum read_result read_tidily(struct tidying *tidying, const struct syntax *syntax,
                             struct source **source, const struct read_request *request);

/* Whether the rest of the list can be taken as it is stored. */
bool is_tidy(const struct tidying *tidying);

#endif
