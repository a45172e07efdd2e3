/* Finds signs that the options do not fit the list. Such a list is still read as the options say.
 */
#ifndef RECORDS_DOUBTS_H
#define RECORDS_DOUBTS_H

#include "records/format.h"

/* For records that have been split. A format may note other doubts as it goes. */
void look_for_doubts(const struct syntax *syntax, struct text text, bool starts_list,
                     struct records *records);

const char *doubt_message(enum doubt doubt);

#endif
