#include "common/escapes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The bytes of the control character that the text starts with, or 0. Those of Unicode count too,
 * and so does a byte-order mark, as a reader would cut it off. */
static size_t control_size(const char *start, size_t size) {
    const unsigned char *text = (const unsigned char *)start;
    if (text[0] < ' ' || text[0] == 0x7f)
        return 1;
    if (size >= 2 && text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0)
        return 2;
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static char *write_escape(char *out, char byte) {
    *out++ = '\\';
    *out++ = 'x';
    *out++ = "0123456789abcdef"[(unsigned char)byte >> 4];
    *out++ = "0123456789abcdef"[byte & 15];
    return out;
}

static size_t escape(const char *text, size_t size, const char *others, char *out) {
    char *start = out;
    for (size_t i = 0, left = 0; i < size; i++) {
        left = left > 1 ? left - 1 : control_size(text + i, size - i);
        if (left || strchr(others, text[i]))
            out = write_escape(out, text[i]);
        else
            *out++ = text[i];
    }
    return (size_t)(out - start);
}

size_t escape_controls(const char *text, size_t size, char *out) {
    return escape(text, size, "", out);
}

bool looks_quoted(bitsift_key key) {
    const char *text = key.data;
    return key.size >= 3 && text[0] == '$' && text[1] == '\'' && text[key.size - 1] == '\'';
}

static bool needs_quoting(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (control_size(text + i, size - i))
            return true;
    return looks_quoted((bitsift_key){text, size});
}

void append_as_field(struct buffer *out, bitsift_key key) {
    if (!needs_quoting(key.data, key.size)) {
        append(out, key.data, key.size);
        return;
    }
    append(out, "$'", 2);
    reserve(out, out->size + 4 * key.size);
    out->size += escape(key.data, key.size, "\\'", out->bytes + out->size);
    append(out, "'", 1);
}

size_t read_field(bitsift_key field, char *out) {
    const char *text = field.data;
    size_t size = 0;
    for (size_t i = 2; i < field.size - 1; i++) {
        bool is_escape = i + 4 < field.size && text[i] == '\\' && text[i + 1] == 'x' &&
                         isxdigit((unsigned char)text[i + 2]) &&
                         isxdigit((unsigned char)text[i + 3]);
        out[size++] = (char)(is_escape ? strtol((char[]){text[i + 2], text[i + 3], '\0'}, NULL, 16)
                                       : text[i]);
        i += is_escape ? 3 : 0;
    }
    if (needs_quoting(out, size))
        return size;
    memcpy(out, text, field.size);
    return field.size;
}
