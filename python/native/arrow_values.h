/* The values of an Arrow array that can be keys: integers, strings, bytes and UUIDs. */
#ifndef ARROW_VALUES_H
#define ARROW_VALUES_H

#include "batch.h"

#include "arrow_abi.h"

enum encoding { ALL_NULLS, INTEGERS, OFFSETS, VIEWS, FIXED, UUIDS };

struct type {
    const char *format;
    enum encoding encoding;
    uint8_t width; /* of an integer or an offset */
    bool is_signed;
};

struct column {
    const struct type *values;
    size_t fixed_width;
    const struct type *indexes; /* NULL unless the values are in a dictionary */
};

/* Says whether it is a column of those. */
bool read_schema(const struct arrow_schema *schema, struct column *column);

enum { UUID_TEXT_BYTES = 36 };

/* As str() gives it. */
bitsift_key write_uuid(bitsift_key uuid, char digits[UUID_TEXT_BYTES]);

/* ---- Rows. Here `at` includes the array's offset. ---- */

static inline bool is_null(const struct type *type, const struct arrow_array *array, size_t at) {
    if (type->encoding == ALL_NULLS)
        return true;
    const uint8_t *validity = array->buffers[0];
    return array->null_count != 0 && validity && !(validity[at / 8] >> at % 8 & 1);
}

static inline int64_t integer_at(const struct type *type, const struct arrow_array *array,
                                 size_t at) {
    return read_integer((const char *)array->buffers[1] + at * type->width, type->width,
                        type->is_signed);
}

/* A view has a size and then either up to 12 bytes of text, or its first four and its place. */
static inline bitsift_key viewed_text(const struct arrow_array *array, size_t at) {
    enum { MOST_INLINE_BYTES = 12, FIRST_TEXT_BUFFER = 2 };
    struct {
        int32_t size, start_of_text, buffer, offset;
    } view;
    const char *place = (const char *)array->buffers[1] + at * sizeof view;
    memcpy(&view, place, sizeof view);
    if (view.size <= MOST_INLINE_BYTES)
        return (bitsift_key){place + sizeof view.size, (size_t)view.size};
    const char *text = array->buffers[FIRST_TEXT_BUFFER + view.buffer];
    return (bitsift_key){text + view.offset, (size_t)view.size};
}

static inline bitsift_key text_at(const struct column *column, const struct arrow_array *array,
                                  size_t at) {
    const struct type *type = column->values;
    if (type->encoding == VIEWS)
        return viewed_text(array, at);
    if (type->encoding != OFFSETS) {
        size_t width = column->fixed_width;
        return (bitsift_key){width ? (const char *)array->buffers[1] + at * width : "", width};
    }
    int64_t start = integer_at(type, array, at), end = integer_at(type, array, at + 1);
    if (start == end)
        return (bitsift_key){"", 0}; /* there may be no buffer at all */
    return (bitsift_key){(const char *)array->buffers[2] + start, (size_t)(end - start)};
}

/* Follows a row into its dictionary, if the column has one. False if it is null. */
static inline bool find_value(const struct column *column, const struct arrow_array **array,
                              size_t *at) {
    if (column->indexes) {
        if (is_null(column->indexes, *array, *at))
            return false;
        *at = (size_t)((*array)->dictionary->offset + integer_at(column->indexes, *array, *at));
        *array = (*array)->dictionary;
    }
    return !is_null(column->values, *array, *at);
}

#endif
