/* The lines of a blocklist, which may be rules as well as plain keys. The library reads a rule, and
 * this makes records of it. */
#ifndef RECORDS_RULES_H
#define RECORDS_RULES_H

#include "records/format.h"

/* False only if every line of the text is surely no rule. */
bool may_have_rules(const struct syntax *syntax, struct text text);

/* Makes a record for each key of each line, and sets aside the rules that give none. */
void split_rules(const struct syntax *syntax, struct text text, struct records *records);

#endif
