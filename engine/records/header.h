/* The names in a table's header. Two names match in any case, and with any spaces around them. */
#ifndef RECORDS_HEADER_H
#define RECORDS_HEADER_H

#include "records/cells.h"
#include "records/format.h"

/* The column that has the field's name, or 0 if there is none. `*count` gets how many have it. */
uint64_t find_column(struct cells header, const struct field *field, uint64_t *count);

/* Gives each named field its column, or fails. */
void find_named_columns(struct syntax *syntax, bitsift_key header, struct failure *failure);

/* Appends the row's names as struct names has them. Blank ones at the end are left out. */
void append_names(struct buffer *names, struct cells row);
/* Fills in the table's names, and all that follows from them. */
void learn_names(struct table_form *table, bitsift_key row);

static inline uint32_t bit_for_size(size_t size) {
    return UINT32_C(1) << (size < 31 ? size : 31);
}

/* False for nearly every cell that is no name of the header. Its first byte must be readable. */
static inline bool may_be_name(const struct table_form *table, bitsift_key cell) {
    return table->name_sizes[*(const unsigned char *)cell.data % 32] & bit_for_size(cell.size);
}

/* The column that has the name which that one had in the old header, or 0 if none can be told. */
uint64_t follow_column(const struct names *old, uint64_t column, const struct names *names);

enum later_row {
    LATER_ROW_IS_DATA,
    LATER_ROW_REPEATS_HEADER,
    LATER_ROW_IS_OTHER_HEADER, /* it has the header's names, but in other places */
};

/* For files that were joined. */
enum later_row compare_with_header(const struct table_form *table, bitsift_key row);

#endif
