/* Keys that are one column of a row, for the tab and CSV formats. */
#ifndef RECORDS_COLUMNS_H
#define RECORDS_COLUMNS_H

#include "records/format.h"

/* Gives each row its key, and drops the rows that are skipped. Stops with a failure at a row that
 * lacks the column or, if the rows are to be read with quotes, is badly quoted. */
void take_column_keys(const struct syntax *syntax, struct text text, bool has_quotes,
                      struct skipping skipping, struct records *records);

#endif
