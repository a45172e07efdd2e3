#include "records/header.h"

#include "common/phrases.h"

#include <iconv.h>
#include <stdio.h>

static void append_name(struct buffer *names, bitsift_key name) {
    size_t size;
    name = without_spaces(name);
    reserve(names, names->size + BITSIFT_NORMAL_FORM_ROOM(name.size));
    if (bitsift_normalise_with_flags(BITSIFT_KEYS_TEXT, BITSIFT_IGNORE_CASE, name.data, name.size,
                                     names->bytes + names->size, &size) == BITSIFT_OK)
        names->size += size;
    else
        append(names, name.data, name.size);
    append(names, "", 1);
}

static bitsift_key contents_of(const struct buffer *buffer) {
    return (bitsift_key){buffer->bytes, buffer->size};
}

/* A column that has the name to the letter goes before any other. */
uint64_t find_column(struct cells header, const struct field *field, uint64_t *count) {
    char bytes[MAX_FIELD_NAME_BYTES];
    bitsift_key name = name_of_typed(field->typed, bytes);
    struct buffer wanted = {0}, found = {0}, scratch = {0};
    append_name(&wanted, name);
    uint64_t exact_count = 0, exact_column = 0, loose_count = 0, loose_column = 0;
    struct cell cell;
    for (uint64_t column = 1; header.at && take_cell(&header, &cell); column++) {
        bitsift_key value = value_of(cell, &scratch);
        found.size = 0;
        append_name(&found, value);
        if (are_same_bytes(value, name)) {
            exact_count++;
            exact_column = column;
        }
        if (are_same_bytes(contents_of(&found), contents_of(&wanted))) {
            loose_count++;
            loose_column = column;
        }
    }
    release(wanted.bytes);
    release(found.bytes);
    release(scratch.bytes);
    *count = exact_count ? exact_count : loose_count;
    return exact_count ? exact_column : loose_column;
}

static bool is_utf8(bitsift_key text) {
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    struct buffer copy = {0};
    reserve(&copy, text.size);
    char *in = (char *)text.data, *out = copy.bytes;
    iconv(converter, &in, &text.size, &out, &copy.capacity);
    iconv_close(converter);
    release(copy.bytes);
    return text.size == 0;
}

static void fail_to_find(struct cells header, bitsift_key name, struct failure *failure) {
    enum { LISTED_BYTES = 500 };
    const char *start = header.at;
    bool is_readable = is_utf8(span_between(start, header.end));
    char names[LISTED_BYTES + 2 * sizeof(struct phrase)] = "";
    struct cell cell;
    size_t size = 0;
    while (size < LISTED_BYTES && header.at && take_cell(&header, &cell))
        size += (size_t)snprintf(names + size, sizeof names - size, "%s%s", size ? ", " : "",
                                 quoted_phrase(cell.text.data, cell.text.size).text);
    fail_at(failure, start, "the header has no column %s; it has %s%s%s",
            quoted_phrase(name.data, name.size).text, names, header.at ? "..." : "",
            is_readable ? ""
                        : ", which is not UTF-8; convert the file with iconv, or give -f a number");
}

void find_named_columns(struct syntax *syntax, bitsift_key header, struct failure *failure) {
    struct cells cells = cells_of(header, syntax->table.dialect);
    for (size_t i = 0; i < syntax->field_count && !has_failed(failure); i++) {
        struct field *field = &syntax->fields[i];
        if (!field->is_named)
            continue;
        char bytes[MAX_FIELD_NAME_BYTES];
        bitsift_key name = name_of_typed(field->typed, bytes);
        uint64_t count;
        field->column = find_column(cells, field, &count);
        if (count == 0)
            fail_to_find(cells, name, failure);
        else if (count > 1)
            fail_at(failure, header.data,
                    "the header has %s columns named %s; pick one by its number",
                    count_phrase(count).text, quoted_phrase(name.data, name.size).text);
    }
}

void append_names(struct buffer *names, struct cells row) {
    struct buffer scratch = {0};
    struct cell cell;
    size_t end = names->size;
    reserve(names, end);
    while (row.at && take_cell(&row, &cell)) {
        append_name(names, value_of(cell, &scratch));
        end = without_spaces(cell.text).size ? names->size : end;
    }
    names->size = end;
    release(scratch.bytes);
}

static struct names names_of(struct cells row, uint64_t *count) {
    struct buffer all = {0};
    append_names(&all, row);
    struct names names = {.size = all.size < sizeof names.text ? all.size : sizeof names.text};
    memcpy(names.text, all.bytes, names.size);
    if (names.size)
        names.text[names.size - 1] = '\0';
    *count = count_byte(all.bytes, all.size, '\0');
    release(all.bytes);
    return names;
}

void learn_names(struct table_form *table, bitsift_key row) {
    struct cells cells = cells_of(row, table->dialect);
    table->names = names_of(cells, &table->named_width);
    /* The line "sep=;" is part of a head too, whichever delimiter cuts it. */
    table->name_sizes['s' % 32] = bit_for_size(4) | bit_for_size(5);
    struct cell cell;
    while (cells.at && take_cell(&cells, &cell))
        table->name_sizes[*(const unsigned char *)cell.text.data % 32] |=
            bit_for_size(cell.text.size);
}

/* Counted from 1, or 0 if no column has the name. */
static uint64_t column_named(const struct names *names, const char *name) {
    uint64_t column = 1;
    for (size_t at = 0; at < names->size; at += strlen(names->text + at) + 1, column++)
        if (strcmp(names->text + at, name) == 0)
            return column;
    return 0;
}

static bool has_name(const struct names *names, const char *name) {
    return column_named(names, name) > 0;
}

uint64_t follow_column(const struct names *old, uint64_t column, const struct names *names) {
    size_t at = 0;
    for (uint64_t i = 1; i < column && at < old->size; i++)
        at += strlen(old->text + at) + 1;
    const char *name = old->text + at;
    bool is_unique = at < old->size && *name && column_named(old, name) == column;
    return is_unique ? column_named(names, name) : 0;
}

enum later_row compare_with_header(const struct table_form *table, bitsift_key row) {
    uint64_t count, shared = 0;
    struct names names = names_of(cells_of(row, table->dialect), &count);
    if (count == table->named_width && are_same_names(&names, &table->names))
        return LATER_ROW_REPEATS_HEADER;
    /* Rows such as "a,a" and "a,1" are no headers, whatever the columns are called. */
    struct names earlier = names;
    for (size_t at = 0; at < names.size; at += strlen(names.text + at) + 1) {
        earlier.size = at;
        if (has_name(&earlier, names.text + at))
            return LATER_ROW_IS_DATA;
        shared += strlen(names.text + at) > 1 && has_name(&table->names, names.text + at);
    }
    bool is_header = shared > 1 && (shared == count || shared == table->named_width);
    return is_header ? LATER_ROW_IS_OTHER_HEADER : LATER_ROW_IS_DATA;
}
