/* Writes the rows of an Arrow batch as JSON Lines. It needs no GIL. */
#ifndef ARROW_JSON_H
#define ARROW_JSON_H

#include "arrow_values.h"

/* Starts as all zeros, and reuses its memory. Its owner frees `bytes`. */
struct json {
    char *bytes;
    size_t size, capacity;
    enum { JSON_IS_SOUND, JSON_LACKS_MEMORY, JSON_MET_OTHER_TYPE } state;
};

/* Replaces the text. Besides keys, it takes booleans and doubles, and lists, structs and maps of
 * all those. A map's keys are strings. Bytes are written as a string, whether or not they are
 * UTF-8. */
void write_json_lines(const struct arrow_schema *schema, const struct arrow_array *array,
                      struct json *json);

#endif
