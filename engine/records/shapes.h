/* A list of --seen is of no use if its records cannot equal those of the inputs, and is spoilt if
 * records of another shape are appended to it. This refuses both. */
#ifndef RECORDS_SHAPES_H
#define RECORDS_SHAPES_H

#include "records/format.h"

/* What a list's start shows of its records. */
struct shape {
    const char *list_name;
    enum { SHAPE_UNKNOWN, SHAPE_OF_JSON, SHAPE_OF_PARQUET, SHAPE_OF_ROWS } kind;
    bool is_guessed; /* the list is read as plain lines, which only look like this */
    bool starts_with_quote, has_header;
    enum { QUOTES_UNDECIDED, QUOTES_ENCLOSE, QUOTES_ARE_TEXT } quotes; /* in a table with tabs */
    char delimiter;
    uint64_t width;                         /* of the first row */
    uint64_t least_width, most_width, rows; /* in the sample */
    struct names names;
};

/* It starts as all zeros. */
struct seen_shapes {
    struct shape compared; /* that of the lists whose whole records are keys */
    struct shape extended; /* that of the list which is also the output */
};

/* For each list in turn, once its syntax is settled. `line` is its first that is not blank. A
 * failure changes nothing, as the list may be tried again with a longer sample. */
void check_shape(struct seen_shapes *seen, const struct syntax *syntax, struct text text,
                 bitsift_key line, bool is_json, struct failure *failure);

#endif
