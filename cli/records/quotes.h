/* Finds which terminators end a row, in text with CSV's quoting. A field that starts with a double
 * quote runs to the matching one, and may hold delimiters, line ends and doubled quotes. A quote
 * anywhere else is a plain character. */
#ifndef RECORDS_QUOTES_H
#define RECORDS_QUOTES_H

#include <stddef.h>
#include <stdint.h>

enum place {
    MAY_OPEN_QUOTES, /* at the start of a field, or just past a closing quote */
    IN_QUOTES,
    IN_BARE_TEXT,
};

/* A scan starts at the start of a row, and can go on when more text has come. */
struct quoting {
    char delimiter, terminator;
    enum place place;
};

enum { STRETCH_BYTES = 64 };

/* In each mask, bit i is about byte i. */
struct terminators {
    uint64_t all, ending_rows;
};

/* Scans from `at` up to STRETCH_BYTES on. It reads that many even where `end` comes first. */
struct terminators scan_stretch(struct quoting *quoting, const char *at, const char *end);

/* The first terminator that ends a row, or the first that does not. NULL if there is none. */
const char *find_row_end(struct quoting *quoting, const char *at, const char *end);
const char *find_quoted_terminator(struct quoting *quoting, const char *at, const char *end);

#endif
