/* Finds which terminators end a row, in text with CSV's quoting. A field that starts with a double
 * quote runs to the matching one, and may hold delimiters, line ends and doubled quotes. A quote
 * anywhere else is a plain character. */
#ifndef RECORDS_QUOTES_H
#define RECORDS_QUOTES_H

#include "records/records.h"
#include "records/table.h"

enum place {
    MAY_OPEN_QUOTES, /* at the start of a field, or just past a closing quote */
    IN_QUOTES,
    PAST_QUOTES, /* the latter in a padded table, where no quote opens after spaces */
    IN_BARE_TEXT,
};

/* A scan starts at the start of a row, and can go on when more text has come. */
struct quoting {
    char delimiter, terminator;
    bool is_padded; /* spaces may come before the quote that opens a field */
    enum place place;
};

static inline struct quoting quoting_of(struct dialect dialect, char terminator) {
    return (struct quoting){
        .delimiter = dialect.delimiter, .terminator = terminator, .is_padded = dialect.is_padded};
}

/* Each of these reads past `end`, into the text's BUFFER_SLACK. */

/* Just past the last terminator that ends a row, or NULL. */
const char *find_end_of_rows(struct quoting *quoting, const char *at, const char *end);

/* Fills the records with the rows, and counts the line ends. Returns where the rows end. */
const char *list_rows(struct quoting quoting, const char *at, const char *end,
                      struct records *records);

/* The first terminator that ends a row, or NULL. */
const char *find_row_end(struct quoting quoting, const char *at, const char *end);

#endif
