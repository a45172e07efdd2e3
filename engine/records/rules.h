/* The lines of a blocklist, which may be rules as well as plain keys. The library reads a rule, and
 * this makes records of it. */
#ifndef RECORDS_RULES_H
#define RECORDS_RULES_H

#include "records/format.h"

/* Takes the place of lines_format where the key kind is a blocklist's. */
extern const struct record_format rules_format;

/* Appends the rules among the first `asides` that wait for the lists' end. Those are exceptions
 * and, where the command holds rules, all that cancel or can be cancelled. */
void collect_exceptions(struct buffer *held, const struct records *records, size_t asides);

/* The keys of the held rules that have this effect and are not cancelled, one a line. The caller
 * frees them. */
struct buffer keys_of_held_rules(const struct buffer *held, bitsift_rule_effect effect);

#endif
