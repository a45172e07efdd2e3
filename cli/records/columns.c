#include "records/columns.h"

#include "common/phrases.h"
#include "records/comments.h"
#include "records/lines.h"

#include <ctype.h>
#include <string.h>

enum finding { FOUND, MISSING, BADLY_QUOTED };

static enum finding find_bare_key(const struct syntax *syntax, bitsift_key row, bitsift_key *key) {
    const char *at = row.data, *end = end_of(row);
    for (uint64_t column = 1;; column++) {
        const char *stop = memchr(at, syntax->delimiter, (size_t)(end - at));
        if (column == syntax->column) {
            *key = (bitsift_key){at, (size_t)((stop ? stop : end) - at)};
            return FOUND;
        }
        if (!stop)
            return MISSING;
        at = stop + 1;
    }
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

/* Writes a quoted field's value to `*spare`, which moves on past it. */
static bitsift_key unquote(const char *field, const char *end, char **spare) {
    char *start = *spare, *out = start;
    const char *closing_quote = end - 1;
    for (const char *at = field + 1; at < closing_quote; at++) {
        *out++ = *at;
        if (*at == '"')
            at++; /* it is doubled */
    }
    *spare = out;
    return (bitsift_key){start, (size_t)(out - start)};
}

/* Some programs take such a field as quoted and some do not, so it is refused. */
static bool has_space_before_quote(const char *field, const char *end) {
    const char *at = field;
    while (at < end && *at == ' ')
        at++;
    return at > field && at < end && *at == '"';
}

/* Checks the columns after the key too, as a stray quote there can have swallowed whole lines. */
static enum finding find_quoted_key(const struct syntax *syntax, bitsift_key row, bitsift_key *key,
                                    char **spare) {
    const char *at = row.data, *end = end_of(row);
    for (uint64_t column = 1;; column++) {
        const char *past_quotes = skip_quoted(at, end);
        if (!past_quotes)
            return BADLY_QUOTED;
        bool is_quoted = past_quotes > at;
        if (is_quoted && past_quotes < end && *past_quotes != syntax->delimiter)
            return BADLY_QUOTED;
        if (column <= syntax->column && syntax->delimiter != ' ' && has_space_before_quote(at, end))
            return BADLY_QUOTED;
        const char *stop = memchr(past_quotes, syntax->delimiter, (size_t)(end - past_quotes));
        if (column == syntax->column && is_quoted)
            *key = unquote(at, past_quotes, spare);
        else if (column == syntax->column)
            *key = (bitsift_key){at, (size_t)((stop ? stop : end) - at)};
        if (!stop)
            return column >= syntax->column ? FOUND : MISSING;
        at = stop + 1;
    }
}

/* A spreadsheet saves an empty row as its delimiters alone. */
static bool has_no_values(const struct syntax *syntax, bitsift_key row) {
    for (const char *at = row.data; at < end_of(row); at++)
        if (*at != syntax->delimiter && *at != '"' && !isspace((unsigned char)*at))
            return false;
    return true;
}

/* A row that has data must not vanish, even if its key is empty or another column starts with '#'.
 * So a row that looks like a comment is one only if it lacks the key's column or starts with it. */
static bool is_skipped_row(const struct syntax *syntax, bitsift_key_kind kind, bitsift_key row,
                           enum finding finding) {
    if (kind != BITSIFT_KEYS_TEXT && has_no_values(syntax, row))
        return true;
    if (!is_skipped(kind, row))
        return false;
    return finding != FOUND || (syntax->column == 1 && *(const char *)row.data == '#');
}

static void fail_at_row(const struct syntax *syntax, bitsift_key row, enum finding finding,
                        struct failure *failure) {
    if (finding == BADLY_QUOTED) {
        fail_at(failure, row.data,
                "a quoted field has a space before it or text after its closing quote; is the "
                "delimiter (-d) right, and is each quote inside a field doubled?");
        return;
    }
    struct phrase delimiter = quoted_phrase(&syntax->delimiter, 1);
    fail_at(failure, row.data, "%s has no column %s; check -f and the delimiter (-d), which is %s",
            quoted_phrase(row.data, row.size).text, count_phrase(syntax->column).text,
            syntax->delimiter == '\t' ? "a tab" : delimiter.text);
}

void take_column_keys(const struct syntax *syntax, struct text text, bool has_quotes,
                      struct skipping skipping, struct records *records) {
    bool cuts_cr = may_have_crs(syntax, text);
    bool has_comments = may_have_sender_comments(text, skipping);
    /* All at once, since keys point into it and it must not move. */
    reserve(&records->rewritten, has_quotes ? size_of_text(text) : 0);
    char *spare = records->rewritten.bytes;
    size_t kept = 0;
    for (size_t i = 0, count = records->count; i < count; i++) {
        bitsift_key span = records->spans[i];
        bitsift_key row = cuts_cr ? without_cr(span) : span;
        /* An empty line has no columns, but is no mistake either. Its key is empty. */
        bitsift_key key = row;
        enum finding finding = FOUND;
        if (row.size && has_quotes)
            finding = find_quoted_key(syntax, row, &key, &spare);
        else if (row.size)
            finding = find_bare_key(syntax, row, &key);

        bool may_be_sender = has_comments && finding == FOUND && is_comment_or_address(key);
        if (!may_be_sender && is_skipped_row(syntax, skipping.kind, row, finding))
            continue;
        if (finding != FOUND) {
            fail_at_row(syntax, row, finding, &records->failure);
            break;
        }
        records->spans[kept] = span;
        records->own_keys[kept] = has_comments ? without_comment(key) : key;
        kept++;
    }
    records->count = kept;
    records->keys = records->own_keys;
    records->may_hold_comments = has_comments;
}
