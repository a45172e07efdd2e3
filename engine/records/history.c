/* The note is a series of texts, each with a NUL after it:
 *
 * 1. The number of columns, or 0 for JSON.
 * 2. 0 if the first row was data, 1 if it was a header, and 2 if it could have been either.
 * 3. The number of fields, or 0 if each whole record was a key.
 * 4. For each field, its column's number or 0 if it has a name, and then the field as -f takes it.
 * 5. The cells of the first row in lower case, as far as they fit in 1,024 bytes. */
#include "records/history.h"

#include <stdio.h>
#include <stdlib.h>

void learn_history(struct history *history, const struct syntax *syntax) {
    history->is_known = true;
    history->field_count = syntax->field_count;
    memcpy(history->fields, syntax->fields, sizeof history->fields);
    history->width = syntax->table.width;
    history->first_row = syntax->table.first_row;
    history->names = syntax->table.names;
}

struct buffer typed_fields(const struct history *history) {
    struct buffer typed = {0};
    reserve(&typed, 0);
    for (size_t i = 0; i < history->field_count; i++) {
        if (i)
            append(&typed, ",", 1);
        append(&typed, history->fields[i].typed.data, history->fields[i].typed.size);
    }
    return typed;
}

/* Each part of the note ends with a NUL. */
static void write_part(struct buffer *note, bitsift_key part) {
    append(note, part.data, part.size);
    append(note, "", 1);
}

static void write_number(struct buffer *note, uint64_t number) {
    char digits[24];
    write_part(note, (bitsift_key){digits, (size_t)snprintf(digits, sizeof digits, "%llu",
                                                            (unsigned long long)number)});
}

void write_history(const struct history *history, struct buffer *note) {
    write_number(note, history->width);
    write_number(note, history->first_row);
    write_number(note, history->field_count);
    for (size_t i = 0; i < history->field_count; i++) {
        write_number(note, history->fields[i].is_named ? 0 : history->fields[i].column);
        write_part(note, history->fields[i].typed);
    }
    append(note, history->names.text, history->names.size);
}

/* Past the note's end, each part is empty. */
static bitsift_key read_part(bitsift_key *unread) {
    if (unread->size == 0)
        return (bitsift_key){"", 0};
    bitsift_key part = {unread->data, strlen(unread->data)};
    *unread = span_between(end_of(part) + 1, end_of(*unread));
    return part;
}

static uint64_t read_number(bitsift_key *unread) {
    return strtoull(read_part(unread).data, NULL, 10);
}

void read_history(bitsift_key note, struct history *history) {
    if (note.size == 0 || end_of(note)[-1] != '\0')
        return;
    struct history found = *history;
    found.width = read_number(&note);
    uint64_t first_row = read_number(&note);
    found.field_count = read_number(&note);
    if (first_row > FIRST_ROW_IS_DOUBTFUL || found.field_count > MAX_FIELDS)
        return;
    found.first_row = (enum first_row)first_row;
    for (size_t i = 0; i < found.field_count; i++) {
        uint64_t column = read_number(&note);
        found.fields[i] =
            (struct field){.typed = read_part(&note), .is_named = !column, .column = column};
        if (found.fields[i].typed.size == 0 || found.fields[i].typed.size > MAX_FIELD_NAME_BYTES)
            return;
    }
    if (note.size > sizeof found.names.text)
        return;
    found.names.size = note.size;
    memcpy(found.names.text, note.data, note.size);
    found.is_known = true;
    *history = found;
}
