/* Columns. With a delimiter other than tab, a field in double quotes may hold delimiters, line ends
 * and doubled quotes. */
#ifndef CSV_H
#define CSV_H

#include "arguments.h"

/* Whether some line end in the text might lie inside quotes. */
bool may_have_quoted_fields(const struct list_format *format, const char *text, size_t size);

/* The terminator of the record that starts at `at`, or NULL if the text ends first. */
const char *find_record_end(const struct list_format *format, const char *at, const char *end);

enum csv_place { MAY_OPEN_QUOTES, IN_QUOTES, IN_BARE_TEXT };

/* The same for a record that comes in pieces. `*place` starts as MAY_OPEN_QUOTES. */
const char *scan_record(const struct list_format *format, const char *at, const char *end,
                        enum csv_place *place);

enum field_result { FIELD_FOUND, FIELD_MISSING, FIELD_BADLY_QUOTED };

/* Narrows a record to its key column. A quoted key is written to `*spare`, which moves on. */
enum field_result take_field(const struct list_format *format, bool has_quotes, bitsift_key *key,
                             char **spare);

#endif
