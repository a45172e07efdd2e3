/* Tells a header from data by the look of it, for a table whose columns are not named by -f. */
#ifndef RECORDS_FIRST_ROW_H
#define RECORDS_FIRST_ROW_H

#include "records/sample.h"

/* What the row at this index is, if those above it are titles. */
enum first_row judge_row(const struct sample *sample, size_t index);

/* Whether that row's first cell looks like those below it. */
bool could_be_value(const struct sample *sample, size_t index);

#endif
