#include "arrow_values.h"

#include <stdlib.h>

static const struct type types[] = {
    {"n", ALL_NULLS, 0, false}, {"c", INTEGERS, 1, true},  {"C", INTEGERS, 1, false},
    {"s", INTEGERS, 2, true},   {"S", INTEGERS, 2, false}, {"i", INTEGERS, 4, true},
    {"I", INTEGERS, 4, false},  {"l", INTEGERS, 8, true},  {"L", INTEGERS, 8, false},
    {"u", OFFSETS, 4, true},    {"z", OFFSETS, 4, true},   {"U", OFFSETS, 8, true},
    {"Z", OFFSETS, 8, true},    {"vu", VIEWS, 0, false},   {"vz", VIEWS, 0, false},
};

static const struct type fixed_type = {"w:", FIXED, 0, false},
                         uuid_type = {"w:16", UUIDS, 0, false};

static bitsift_key take_metadata_text(const char **at) {
    size_t size = (size_t)read_integer(*at, sizeof(int32_t), true);
    bitsift_key text = {*at + sizeof(int32_t), size};
    *at += sizeof(int32_t) + size;
    return text;
}

static bool is_text(bitsift_key text, const char *wanted) {
    return text.size == strlen(wanted) && memcmp(text.data, wanted, text.size) == 0;
}

/* Its data is NULL if the type is no extension. */
static bitsift_key extension_name(const struct arrow_schema *schema) {
    if (!schema->metadata)
        return (bitsift_key){0};
    const char *at = schema->metadata + sizeof(int32_t);
    for (int64_t pairs = read_integer(schema->metadata, sizeof(int32_t), true); pairs > 0;
         pairs--) {
        bitsift_key name = take_metadata_text(&at), value = take_metadata_text(&at);
        if (is_text(name, "ARROW:extension:name"))
            return value;
    }
    return (bitsift_key){0};
}

static const struct type *type_of(const struct arrow_schema *schema) {
    bitsift_key extension = extension_name(schema);
    if (is_text(extension, "arrow.uuid") && strcmp(schema->format, uuid_type.format) == 0)
        return &uuid_type;
    /* Any other only borrows its format. The integers of a pandas period are no keys. */
    if (extension.data)
        return NULL;
    if (strncmp(schema->format, fixed_type.format, strlen(fixed_type.format)) == 0)
        return &fixed_type;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcmp(schema->format, types[i].format) == 0)
            return &types[i];
    return NULL;
}

bool read_schema(const struct arrow_schema *schema, struct column *column) {
    const struct arrow_schema *values = schema->dictionary ? schema->dictionary : schema;
    *column = (struct column){.values = type_of(values)};
    if (column->values == &fixed_type || column->values == &uuid_type)
        column->fixed_width = strtoul(values->format + strlen(fixed_type.format), NULL, 10);
    if (!schema->dictionary)
        return column->values;
    column->indexes = type_of(schema);
    return column->values && column->indexes && !values->dictionary;
}

bitsift_key write_uuid(bitsift_key uuid, char digits[UUID_TEXT_BYTES]) {
    const uint8_t *bytes = uuid.data;
    size_t size = 0;
    for (size_t i = 0; i < uuid.size; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            digits[size++] = '-';
        digits[size++] = "0123456789abcdef"[bytes[i] >> 4];
        digits[size++] = "0123456789abcdef"[bytes[i] & 15];
    }
    return (bitsift_key){digits, size};
}
