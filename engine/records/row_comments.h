/* Rows of a table that are comments or a blocklist's exceptions, for the key kinds that have those.
 */
#ifndef RECORDS_ROW_COMMENTS_H
#define RECORDS_ROW_COMMENTS_H

#include "records/format.h"

/* If the row gives no key as data would, this skips it or sets it aside, and says true. `key` is
 * NULL if the row lacks the key's column. */
bool takes_row_as_rule(const struct syntax *syntax, bitsift_key row, const bitsift_key *key,
                       struct records *records);

#endif
