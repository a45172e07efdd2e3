/* The fields of -f, which are the columns or the JSON values that make a key. */
#ifndef RECORDS_FIELDS_H
#define RECORDS_FIELDS_H

#include "records/records.h"

enum { MAX_FIELDS = 32, MAX_FIELD_NAME_BYTES = 255 };

struct field {
    bitsift_key typed; /* a backslash makes the character after it a plain one */
    bool is_named;
    uint64_t column; /* from 1. For a name it is 0 until a header has been read. */
};

/* Returns what comes before the first plain separator, and moves on past both. After the last part,
 * the data of `typed` is NULL. */
bitsift_key take_typed_part(bitsift_key *typed, char separator);

/* Takes the backslashes out. `out` has room for as many bytes as were typed. */
bitsift_key name_of_typed(bitsift_key typed, char *out);

/* A key of several fields has them with tabs between. A tab or a backslash inside one is written as
 * \t or \\, so that no two rows of values give one key. Saved sets depend on this. In a text, whose
 * words alone count, a tab becomes a space instead. */
void add_field_to_key(struct records *records, bitsift_key value, bool is_first);

#endif
