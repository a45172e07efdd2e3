/* The quick way through the rows of a table that need only to have one cell found. Most rows of
 * most tables are such. */
#ifndef RECORDS_PLAIN_ROWS_H
#define RECORDS_PLAIN_ROWS_H

#include "records/format.h"

/* Whether the syntax has any plain rows. Comments and rules are the caller's to rule out. */
bool may_have_plain_rows(const struct syntax *syntax);

/* Keeps the records from `next` up to `count` with their keys, and returns the index of the first
 * that is not plain: one that may be a header, empty, keyless or invalid, or needs unquoting. */
size_t keep_plain_rows(const struct syntax *syntax, bool has_quotes, size_t next, size_t count,
                       struct records *records);

#endif
