/* Keys that are made of the columns of a row, for CSV and TSV. */
#ifndef RECORDS_COLUMNS_H
#define RECORDS_COLUMNS_H

#include "records/format.h"

/* Gives each row its key, and drops empty rows, comments and repeats of the header. A row is
 * invalid if it lacks a column or, if the rows are to be read with quotes, is badly quoted. */
void take_column_keys(const struct syntax *syntax, struct text text, bool has_quotes,
                      struct records *records);

#endif
