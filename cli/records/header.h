/* Finds the columns that -f names in a table's header. */
#ifndef RECORDS_HEADER_H
#define RECORDS_HEADER_H

#include "records/format.h"

/* Fits `settle` of struct record_format. */
bool find_named_columns(struct syntax *syntax, struct text text, struct failure *failure);

/* Whether two headers have the same names in the same order, however those are quoted. */
bool are_same_headers(const struct syntax *syntax, bitsift_key one, bitsift_key other);

#endif
