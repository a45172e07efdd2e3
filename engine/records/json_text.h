/* The parts of JSON that hold no other value: strings, numbers and words. They are inline, as a
 * call would cost as much as a short one does.
 *
 * Each function that reads returns the end of what it has read, or NULL at an error. A mapped text
 * can change while it is read, so every loop tests for the end, and none relies on an earlier
 * pass. */
#ifndef RECORDS_JSON_TEXT_H
#define RECORDS_JSON_TEXT_H

#include "records/records.h"
#include "records/scan.h"

struct json_text {
    const char *end;              /* BUFFER_SLACK bytes after it can be read */
    const char *error_at, *error; /* NULL if there is none */
};

const char *fail_in_json(struct json_text *text, const char *at, const char *reason);

/* Copies the rest of a string from `at` to `*out`, which moves on and needs BUFFER_SLACK more. The
 * copy is unescaped, or else has only the escapes \" and \\. It is no longer than the original. */
const char *copy_json_string(struct json_text *text, const char *at, bool keeps_quoting,
                             char **out);
/* Reads the rest of a string from `at`. */
const char *scan_rest_of_string(struct json_text *text, const char *at);
/* Goes on in a string past so many bytes of its unescaped contents. It stops at `end`. */
const char *skip_in_json_string(const char *at, const char *end, size_t size);
const char *scan_json_word(struct json_text *text, const char *at);

ALWAYS_INLINE bool is_json_space(char c) {
    return (unsigned char)c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
}

ALWAYS_INLINE const char *skip_space(const struct json_text *text, const char *at) {
    while (at < text->end && is_json_space(*at))
        at++;
    return at;
}

ALWAYS_INLINE bool is_at(const struct json_text *text, const char *at, char wanted) {
    return at < text->end && *at == wanted;
}

/* Which of these bytes would end the plain part of a string. */
ALWAYS_INLINE uint32_t string_marks(piece bytes) {
    return mask_of((bytes == '"') | (bytes == '\\') | (bytes < ' '));
}

/* The first quote, backslash or control character. It may lie past the end. */
ALWAYS_INLINE const char *skip_plain(const struct json_text *text, const char *at) {
    uint32_t marks = string_marks(piece_at(at));
    if (marks)
        return at + __builtin_ctz(marks);
    /* A loop's last round is hard to foresee, and longer steps make that less common. */
    for (at += PIECE_BYTES; at < text->end; at += 4 * sizeof(piece)) {
        uint64_t more = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < 4 * sizeof(piece); i += PIECE_BYTES)
            more |= (uint64_t)string_marks(piece_at(at + i)) << i;
        if (more)
            return at + __builtin_ctzll(more);
    }
    return at;
}

ALWAYS_INLINE const char *scan_json_string(struct json_text *text, const char *at) {
    at = skip_plain(text, at + 1);
    return is_at(text, at, '"') ? at + 1 : scan_rest_of_string(text, at);
}

ALWAYS_INLINE const char *scan_digits(struct json_text *text, const char *start) {
    const char *at = start;
    while (at < text->end && (unsigned char)(*at - '0') <= 9)
        at++;
    return at > start ? at : fail_in_json(text, start, "a digit should come");
}

ALWAYS_INLINE const char *scan_json_number(struct json_text *text, const char *at) {
    at += *at == '-';
    at = is_at(text, at, '0') ? at + 1 : scan_digits(text, at);
    if (at && is_at(text, at, '.'))
        at = scan_digits(text, at + 1);
    if (at && (is_at(text, at, 'e') || is_at(text, at, 'E'))) {
        bool has_sign = is_at(text, at + 1, '+') || is_at(text, at + 1, '-');
        at = scan_digits(text, at + 1 + has_sign);
    }
    return at;
}

#endif
