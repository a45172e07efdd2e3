/* Finds some values in a JSON text, and checks all of it on the way. It takes what Python's json
 * module takes: RFC 8259, and NaN and Infinity too. It does not check that the text is UTF-8. */
#ifndef RECORDS_JSON_H
#define RECORDS_JSON_H

#include "records/fields.h"
#include "records/json_text.h"

enum { MAX_JSON_NESTING = 512, MAX_PATH_STEPS = 16, MAX_SHAPE_SLOTS = 64 };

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

struct json_value {
    bitsift_key text;  /* a string's contents, unescaped; its data is NULL if it was not found */
    const char *start; /* in the JSON */
    char type;         /* the value's first character */
};

/* The text between two values. Most fit in one piece, which is kept ready to be compared. */
struct json_gap {
    piece start;
    uint32_t start_mask; /* of the bytes that belong to it */
    bitsift_key text;
};

/* What stood between the values of the last text that was scanned; json.c tells why. */
struct json_shape {
    size_t slot_count; /* 0 if there is no shape */
    struct json_slot {
        struct json_gap before;
        uint32_t paths; /* that end at its value */
    } slots[MAX_SHAPE_SLOTS];
    struct json_gap after;
};

/* It keeps pointers into each text, so all the texts that it is given must outlive it. */
struct json_finder {
    size_t path_count;
    struct json_path paths[MAX_FIELDS];
    struct json_value values[MAX_FIELDS];
    struct json_text text; /* has the error */
    char *unescaped;       /* the end of the strings that had to be copied */
    struct json_shape shape;
};

/* Fills in a value for each path. Of several members with one name, the last counts. A string with
 * escapes is copied to `room`, which holds as many bytes as the text and BUFFER_SLACK more. False
 * if the text is not JSON. */
bool find_json_values(struct json_finder *finder, bitsift_key text, char *room);

/* Writes valid JSON without the white space between its parts, and its strings with no escapes but
 * \" and \\. Returns the size, which is at most the text's. `out` needs BUFFER_SLACK more. */
size_t write_compact_json(bitsift_key text, char *out);

#endif
