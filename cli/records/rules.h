/* The lines of a blocklist, which may be rules as well as plain keys. The library reads a rule, and
 * this makes records of it. */
#ifndef RECORDS_RULES_H
#define RECORDS_RULES_H

#include "records/format.h"

/* Takes the place of lines_format where the key kind is a blocklist's. */
extern const struct record_format rules_format;

/* Appends the keys that the rules among the first `asides` allow, one a line. */
void collect_exceptions(struct buffer *exceptions, const struct records *records, size_t asides);

#endif
