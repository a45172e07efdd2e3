/* Takes parts out of a record's field, and leaves every other byte as it is written. */
#ifndef RECORDS_CUTTING_H
#define RECORDS_CUTTING_H

#include "records/unit.h"

/* The cuts are parts of the record's one key, in order. None starts or ends inside a character. Of
 * a row of Parquet, it appends only the field. */
void append_without_cuts(struct buffer *out, const struct answered_record *record,
                         const bitsift_key *cuts, size_t cut_count);

#endif
