/* The first rows of a table, as one dialect reads them. */
#ifndef RECORDS_SAMPLE_H
#define RECORDS_SAMPLE_H

#include "records/cells.h"
#include "records/format.h"

enum { MOST_SAMPLED_ROWS = 1000 };

struct row {
    bitsift_key text;       /* without its line end */
    const char *next;       /* where the row after it starts */
    uint32_t width, filled; /* its cells, and those that are not blank */
    bool is_comment;        /* it starts with '#' */
    bool follows_gap;       /* an empty row is above it */
    bool is_padded;         /* a space follows each of its delimiters */
    bool is_badly_quoted;
};

/* Empty rows are left out. */
struct sample {
    struct dialect dialect;
    size_t count;
    struct row rows[MOST_SAMPLED_ROWS];
    bool ends_in_quotes;
};

void take_sample(const struct syntax *syntax, struct dialect dialect, struct text text,
                 struct sample *sample);

#endif
