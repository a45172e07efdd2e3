/* What can be asked of JSON Lines, besides their records. */
#ifndef RECORDS_JSONL_H
#define RECORDS_JSONL_H

#include "records/format.h"

/* Whether any line of the text has all the fields. */
bool has_json_fields(const struct syntax *syntax, struct text text);

#endif
