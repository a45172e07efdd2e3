#include "records/fields.h"

#include "records/format.h"
#include "records/scan.h"

bitsift_key take_typed_part(bitsift_key *typed, char separator) {
    const char *text = typed->data;
    size_t size = 0;
    while (size < typed->size && text[size] != separator)
        size += text[size] == '\\' && size + 1 < typed->size ? 2 : 1;
    if (size == typed->size)
        *typed = (bitsift_key){0};
    else
        *typed = (bitsift_key){text + size + 1, typed->size - size - 1};
    return (bitsift_key){text, size};
}

bitsift_key name_of_typed(bitsift_key typed, char *out) {
    const char *text = typed.data;
    size_t size = 0;
    for (size_t i = 0; i < typed.size; i++) {
        if (text[i] == '\\' && i + 1 < typed.size)
            i++;
        out[size++] = text[i];
    }
    return (bitsift_key){out, size};
}

void add_field_to_key(struct records *records, bitsift_key value, bool is_first) {
    char *start = room_in_key(records, 2 * value.size + 1), *out = start;
    if (!is_first)
        *out++ = '\t';
    const char *at = value.data, *end = end_of(value);
    /* An escape would become part of a word. */
    for (; records->syntax->skipping.texts && at < end; at++)
        *out++ = (char)(*at == '\t' ? ' ' : *at);
    while (at < end) {
        memcpy(out, at, PIECE_BYTES);
        uint32_t marks = match_byte(at, '\t') | match_byte(at, '\\') | 1U << PIECE_BYTES;
        size_t plain = (size_t)__builtin_ctz(marks), left = (size_t)(end - at);
        plain = plain < left ? plain : left;
        at += plain;
        out += plain;
        if (plain < PIECE_BYTES && at < end) {
            *out++ = '\\';
            *out++ = *at++ == '\t' ? 't' : '\\';
        }
    }
    extend_key(records, (size_t)(out - start));
}
