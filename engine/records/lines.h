/* The parts of the plain format, one record a line, that other formats are built from. */
#ifndef RECORDS_LINES_H
#define RECORDS_LINES_H

#include "records/format.h"

/* These two fit struct record_format. */
size_t measure_lines(const struct syntax *syntax, const char *text, size_t size,
                     struct search *search);
uint64_t count_lines(const struct syntax *syntax, const char *sample, size_t size);

const char *find_line_end(const struct syntax *syntax, struct text text);

/* Makes each line a record, as yet without a key. */
void split_lines(const struct syntax *syntax, struct text text, struct records *records);

/* Whether a byte-order mark before a record, and a CR after it, are no part of its key. */
static inline bool tidies_records(const struct syntax *syntax) {
    return !syntax->is_raw && syntax->terminator;
}

/* What holds for all the lines of one text. */
struct line_reading {
    bool is_tidied, has_sender_comments;
};

struct line_reading line_reading_for(const struct syntax *syntax, struct text text);

/* Keeps the record with itself as its key, unless it is skipped. */
void keep_whole_line(const struct syntax *syntax, struct line_reading reading, bitsift_key span,
                     struct records *records);
/* The same for each record. */
void take_whole_keys(const struct syntax *syntax, struct text text, struct records *records);

/* For a text that no longer ends as it did when it was cut. It is mapped, and was written to. */
_Noreturn void die_as_changed(struct text text);

#endif
