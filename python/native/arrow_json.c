#include "arrow_json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum shape { KEYS, BOOLEANS, DOUBLES, STRUCTS, LISTS, FIXED_LISTS, MAPS };

/* A type, read once for all its rows. */
struct node {
    enum shape shape;
    struct column column; /* of keys */
    size_t width;         /* of a list's offset in bytes, or of a fixed list in items */
    bitsift_key name;
    size_t child_count;
    struct node *children;
};

/* ---- Types ---- */

static bool read_shape(const struct arrow_schema *schema, struct node *node) {
    static const struct {
        const char *format;
        enum shape shape;
        size_t width;
    } shapes[] = {{"b", BOOLEANS, 0}, {"g", DOUBLES, 0}, {"+s", STRUCTS, 0},     {"+l", LISTS, 4},
                  {"+L", LISTS, 8},   {"+m", MAPS, 4},   {"+w:", FIXED_LISTS, 0}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        size_t size = strlen(shapes[i].format);
        if (strncmp(schema->format, shapes[i].format, size) != 0)
            continue;
        node->shape = shapes[i].shape;
        node->width =
            node->shape == FIXED_LISTS ? strtoul(schema->format + size, NULL, 10) : shapes[i].width;
        return true;
    }
    return read_schema(schema, &node->column);
}

static void read_node(const struct arrow_schema *schema, struct node *node, struct json *json) {
    node->name = (bitsift_key){schema->name, schema->name ? strlen(schema->name) : 0};
    if (!read_shape(schema, node))
        json->state = JSON_MET_OTHER_TYPE;
    node->children = calloc((size_t)schema->child_count + 1, sizeof *node);
    if (!node->children)
        json->state = JSON_LACKS_MEMORY;
    for (; !json->state && node->child_count < (size_t)schema->child_count; node->child_count++)
        read_node(schema->children[node->child_count], &node->children[node->child_count], json);
}

static void free_children(struct node *node) {
    for (size_t i = 0; i < node->child_count; i++)
        free_children(&node->children[i]);
    free(node->children);
}

/* ---- Text ---- */

static bool make_room(struct json *json, size_t size) {
    if (json->size + size <= json->capacity)
        return true;
    size_t capacity = 2 * json->size + size;
    char *bytes = realloc(json->bytes, capacity);
    if (!bytes) {
        json->state = JSON_LACKS_MEMORY;
        return false;
    }
    json->bytes = bytes;
    json->capacity = capacity;
    return true;
}

static inline void put(struct json *json, const char *text, size_t size) {
    if (!make_room(json, size))
        return;
    memcpy(json->bytes + json->size, text, size);
    json->size += size;
}

static inline void put_word(struct json *json, const char *word) {
    put(json, word, strlen(word));
}

static char *escape_byte(char *out, uint8_t byte) {
    if (byte >= ' ' && byte != '"' && byte != '\\') {
        *out++ = (char)byte;
        return out;
    }
    *out++ = '\\';
    if (byte >= ' ' || byte == '\n') {
        *out++ = (char)(byte == '\n' ? 'n' : byte);
        return out;
    }
    char escape[] = {'u', '0', '0', (char)('0' + (byte >> 4)), "0123456789abcdef"[byte & 15]};
    return mempcpy(out, escape, sizeof escape);
}

typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));

/* How many of them come before the first that needs an escape. */
static size_t count_plain(sixteen_bytes bytes) {
    __auto_type marks = (bytes == '"') | (bytes == '\\') | (bytes < ' ');
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    if (!(halves[0] | halves[1]))
        return sizeof bytes;
    return (size_t)(halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 8;
}

static void put_string(struct json *json, bitsift_key text) {
    enum { LONGEST_ESCAPE = 6 };
    if (!make_room(json, LONGEST_ESCAPE * text.size + 2))
        return;
    const uint8_t *at = text.data, *end = at + text.size;
    char *out = json->bytes + json->size;
    *out++ = '"';
    for (sixteen_bytes bytes; (size_t)(end - at) >= sizeof bytes;) {
        memcpy(&bytes, at, sizeof bytes);
        memcpy(out, &bytes, sizeof bytes);
        size_t plain = count_plain(bytes);
        at += plain;
        out += plain;
        if (plain < sizeof bytes)
            out = escape_byte(out, *at++);
    }
    while (at < end)
        out = escape_byte(out, *at++);
    *out++ = '"';
    json->size = (size_t)(out - json->bytes);
}

static void put_integer(struct json *json, int64_t bits, bool is_signed) {
    char digits[sizeof "-18446744073709551615"], *end = digits + sizeof digits, *start = end;
    bool is_negative = is_signed && bits < 0;
    uint64_t rest = is_negative ? -(uint64_t)bits : (uint64_t)bits;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (is_negative)
        *--start = '-';
    put(json, start, (size_t)(end - start));
}

/* As Python's json module writes it. The engine's threads have the C locale. */
static void put_double(struct json *json, double value) {
    if (!isfinite(value)) {
        put_word(json, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[32];
    for (int digits = fabs(value) >= 1e15 && fabs(value) < 1e16 ? 16 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    put_word(json, text);
    put_word(json, strpbrk(text, ".e") ? "" : ".0");
}

/* ---- Values. Here `row` does not include the array's offset, and `at` does. ---- */

static void put_value(struct json *json, const struct node *node, const struct arrow_array *array,
                      size_t row);

static bool bit_at(const void *bits, size_t at) {
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

static void put_key(struct json *json, const struct column *column, const struct arrow_array *array,
                    size_t at) {
    const struct type *type = column->values;
    char digits[UUID_TEXT_BYTES];
    if (!find_value(column, &array, &at))
        put_word(json, "null");
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): Arrow gives a list's item a type */
    else if (type->encoding == INTEGERS)
        put_integer(json, integer_at(type, array, at), type->is_signed);
    else if (type->encoding == UUIDS)
        put_string(json, write_uuid(text_at(column, array, at), digits));
    else
        put_string(json, text_at(column, array, at));
}

static void put_struct(struct json *json, const struct node *node, const struct arrow_array *array,
                       size_t at) {
    put_word(json, "{");
    for (size_t i = 0; i < node->child_count; i++) {
        put(json, ",", i > 0);
        put_string(json, node->children[i].name);
        put_word(json, ":");
        put_value(json, &node->children[i], array->children[i], at);
    }
    put_word(json, "}");
}

static size_t first_item(const struct node *node, const struct arrow_array *array, size_t at) {
    if (node->shape == FIXED_LISTS)
        return at * node->width;
    return (size_t)read_integer((const char *)array->buffers[1] + at * node->width, node->width,
                                true);
}

static void put_items(struct json *json, const struct node *node, const struct arrow_array *array,
                      size_t at) {
    const struct node *item = node->children;
    const struct arrow_array *items = array->children[0];
    size_t first = first_item(node, array, at), end = first_item(node, array, at + 1);
    put_word(json, node->shape == MAPS ? "{" : "[");
    for (size_t row = first; row < end; row++) {
        put(json, ",", row > first);
        if (node->shape != MAPS) {
            put_value(json, item, items, row);
            continue;
        }
        put_value(json, &item->children[0], items->children[0], (size_t)items->offset + row);
        put_word(json, ":");
        put_value(json, &item->children[1], items->children[1], (size_t)items->offset + row);
    }
    put_word(json, node->shape == MAPS ? "}" : "]");
}

static void put_value(struct json *json, const struct node *node, const struct arrow_array *array,
                      size_t row) {
    size_t at = (size_t)array->offset + row;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): Arrow gives a map's item two parts */
    if (node->shape == KEYS)
        put_key(json, &node->column, array, at);
    else if (array->null_count != 0 && array->buffers[0] && !bit_at(array->buffers[0], at))
        put_word(json, "null");
    else if (node->shape == BOOLEANS)
        put_word(json, bit_at(array->buffers[1], at) ? "true" : "false");
    else if (node->shape == DOUBLES)
        put_double(json, ((const double *)array->buffers[1])[at]);
    else if (node->shape == STRUCTS)
        put_struct(json, node, array, at);
    else
        put_items(json, node, array, at);
}

void write_json_lines(const struct arrow_schema *schema, const struct arrow_array *array,
                      struct json *json) {
    struct node root = {0};
    json->size = 0;
    read_node(schema, &root, json);
    for (size_t row = 0; row < (size_t)array->length && !json->state; row++) {
        put_value(json, &root, array, row);
        put_word(json, "\n");
    }
    free_children(&root);
}
