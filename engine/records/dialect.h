/* Settles how a table is written: its delimiter, its quoting and its header. */
#ifndef RECORDS_DIALECT_H
#define RECORDS_DIALECT_H

#include "records/format.h"

/* The text is the whole lines at the list's start. This fills in the syntax's table, its format,
 * its head and the columns of its fields. It fails if two readings fit that give different keys. */
void settle_table(struct syntax *syntax, struct text text, struct failure *failure);

void take_first_row_as_header(struct syntax *syntax);

/* For a table whose quoting is open. The first gives NULL if there is no such row. The second takes
 * the text from that row on. */
const char *find_row_with_quote(const struct syntax *syntax, struct text text);
void settle_quoting(struct syntax *syntax, struct text text, struct failure *failure);

/* The delimiter that a line such as "sep=;" names, or 0. Excel takes one above a table. */
char delimiter_named_by(bitsift_key line);

#endif
