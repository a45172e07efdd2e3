/* Settles how a list is read, from the options, its name, its start and the set's history. */
#ifndef RECORDS_START_H
#define RECORDS_START_H

#include "records/history.h"

/* Whether the list may be a table, so that it is worth waiting for a whole sample of it. The text
 * is what has come so far. */
bool may_be_table(const struct syntax *syntax, const struct history *history, struct text text);

/* The text is one or more whole lines. The history learns from the list, for those after it. */
void settle_start(struct syntax *syntax, struct history *history, struct text text,
                  struct failure *failure);

#endif
