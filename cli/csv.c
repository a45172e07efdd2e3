#include "csv.h"

#include <string.h>

bool may_have_quoted_fields(const struct list_format *format, const char *text, size_t size) {
    return format->field && format->delimiter != '\t' && memchr(text, '"', size);
}

/* Just past the quoted part that a field starts with, if any; NULL if that is never closed. */
static const char *skip_quoted(const char *at, const char *end) {
    while (at < end && *at == '"') {
        at = memchr(at + 1, '"', (size_t)(end - at - 1));
        if (!at)
            return NULL;
        at++;
    }
    return at;
}

const char *scan_record(const struct list_format *format, const char *at, const char *end,
                        enum csv_place *place) {
    for (; at < end; at++) {
        if (*place == IN_QUOTES) {
            if (!(at = memchr(at, '"', (size_t)(end - at))))
                return NULL;
            *place = MAY_OPEN_QUOTES; /* which is how a doubled quote reads */
        } else if (*place == MAY_OPEN_QUOTES && *at == '"') {
            *place = IN_QUOTES;
        } else {
            while (at < end && *at != format->delimiter && *at != format->terminator)
                at++;
            *place = at == end ? IN_BARE_TEXT : MAY_OPEN_QUOTES;
            if (at == end || *at == format->terminator)
                return at == end ? NULL : at;
        }
    }
    return NULL;
}

const char *find_record_end(const struct list_format *format, const char *at, const char *end) {
    enum csv_place place = MAY_OPEN_QUOTES;
    return scan_record(format, at, end, &place);
}

static bitsift_key unquote(const char *at, const char *end, char **spare) {
    char *start = *spare;
    for (at++, end--; at < end; at += *at == '"' ? 2 : 1)
        *(*spare)++ = *at;
    return (bitsift_key){start, (size_t)(*spare - start)};
}

/* Some take such a field as quoted and some do not. */
static bool has_space_before_quote(const char *field, const char *end) {
    const char *at = field;
    while (at < end && *at == ' ')
        at++;
    return at > field && at < end && *at == '"';
}

enum field_result take_field(const struct list_format *format, bool has_quotes, bitsift_key *key,
                             char **spare) {
    const char *at = key->data, *end = at + key->size;
    for (uint64_t column = 1;; column++) {
        const char *bare = has_quotes ? skip_quoted(at, end) : at;
        if (!bare || (bare > at && bare < end && *bare != format->delimiter))
            return FIELD_BADLY_QUOTED;
        if (has_quotes && column <= format->field && format->delimiter != ' ' &&
            has_space_before_quote(at, end))
            return FIELD_BADLY_QUOTED;
        const char *stop = memchr(bare, format->delimiter, (size_t)(end - bare));
        if (column == format->field)
            *key = bare > at ? unquote(at, bare, spare)
                             : (bitsift_key){at, (size_t)((stop ? stop : end) - at)};
        /* A stray quote in a later column could have swallowed whole lines, so check them all. */
        if (!stop || (column == format->field && !has_quotes))
            return column >= format->field ? FIELD_FOUND : FIELD_MISSING;
        at = stop + 1;
    }
}
