/* The parts of the plain format, one record a line, that other formats are built from. */
#ifndef RECORDS_LINES_H
#define RECORDS_LINES_H

#include "records/format.h"

/* These three fit struct record_format. */
size_t measure_lines(const struct syntax *syntax, const char *text, size_t size,
                     struct search *search);
uint64_t count_lines(const struct syntax *syntax, const char *sample, size_t size);
const char *find_line_end(const struct syntax *syntax, struct text text);

/* Makes each line a record, as yet without a key. */
void split_lines(const struct syntax *syntax, struct text text, struct records *records);

/* Whether some record may end in a CR that is no part of its key. */
bool may_have_crs(const struct syntax *syntax, struct text text);

/* Gives each record itself as its key, and drops those that are skipped. */
void take_whole_keys(const struct syntax *syntax, struct text text, struct skipping skipping,
                     struct records *records);

#endif
