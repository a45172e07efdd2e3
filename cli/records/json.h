/* Finds some values in a JSON text, and checks all of it on the way. It takes what Python's json
 * module takes: RFC 8259, and NaN and Infinity too. It does not check that the text is UTF-8. */
#ifndef RECORDS_JSON_H
#define RECORDS_JSON_H

#include "records/fields.h"

enum { MAX_JSON_NESTING = 512, MAX_PATH_STEPS = 16 };

/* The way to a value, such as meta.tags.0. */
struct json_path {
    size_t step_count;
    struct json_step {
        bitsift_key name;
        size_t index; /* in an array, from 0; SIZE_MAX if the name is no number */
    } steps[MAX_PATH_STEPS];
    char names[MAX_FIELD_NAME_BYTES];
};

/* False if it has too many steps. */
bool parse_json_path(bitsift_key typed, struct json_path *path);

/* A value as it is written. Its data is NULL if it was not found. */
struct json_value {
    bitsift_key text;
    bool has_escapes; /* if it is a string */
};

struct json_error {
    const char *at, *reason; /* NULL if there is none */
};

/* Fills in a value for each path. Of several members with one name, the last counts. The text must
 * have BUFFER_SLACK readable bytes after it. */
struct json_error find_json_values(bitsift_key text, const struct json_path *paths, size_t count,
                                   struct json_value *values);

/* Whether the value, as it stands in the text, is the same as what write_json_value gives. */
bool is_plain_json_value(struct json_value value, bitsift_key *plain);

/* Writes a string unescaped. Any other value loses the white space between its parts, and its
 * strings all escapes but \" and \\. Returns the size, which is at most the text's. `out` needs
 * BUFFER_SLACK more. */
size_t write_json_value(bitsift_key text, char *out);

#endif
