/* How one table is written. dialect.c settles this once, from the list's name and its start. */
#ifndef RECORDS_TABLE_H
#define RECORDS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Those that a table may have without -d. */
#define USUAL_DELIMITERS ",;\t|"

struct dialect {
    char delimiter;
    bool has_quoting;
    bool is_padded; /* as in "id, city": the spaces around a cell are no part of it */
};

/* The cells of a table's first row, in lower case and each with a NUL after it. A very wide row has
 * only its first ones here. */
struct names {
    size_t size;
    char text[1024];
};

static inline bool are_same_names(const struct names *one, const struct names *other) {
    return one->size == other->size && memcmp(one->text, other->text, one->size) == 0;
}

enum first_row {
    FIRST_ROW_IS_DATA,
    FIRST_ROW_IS_HEADER,
    FIRST_ROW_IS_DOUBTFUL, /* it is read as data, as long as the other reading changes nothing */
};

/* What the key is where no field is picked. */
enum whole_key {
    KEY_OF_CELLS,
    KEY_OF_ONE_COLUMN, /* the value, in which a delimiter is a character like any other */
    KEY_OF_TEXT,       /* the row as it is written, for a set that was made from lines */
};

struct table_form {
    struct dialect dialect;
    bool is_quoting_open; /* it has tabs, and no quote has come yet */
    uint64_t width;       /* the cells of its first row; 0 if the list is no table */
    uint64_t named_width; /* those up to the header's last name */
    enum whole_key whole_key;

    size_t title_size;    /* of what stands above the first row */
    size_t first_row_end; /* the same, with that row and its line end */
    enum first_row first_row;
    bool is_header_guessed;
    bool is_header_a_value; /* it is one word, which a later row could be too */
    bool starts_as_earlier_table;
    struct names names;
    /* For each first letter, the sizes of the header's names. Few rows get past this test. */
    uint32_t name_sizes[32];
};

#endif
