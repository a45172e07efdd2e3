#include "records/doubts.h"

#include "records/quotes.h"

#include <string.h>

const char *doubt_message(enum doubt doubt) {
    static const char *const messages[DOUBTS] = {
        [DOUBT_QUOTED_LINE_END] =
            "a quoted field seems to go on past the line's end, but each line is taken for a "
            "record; add --format csv to keep such rows whole, or --format lines if that is right",
        [DOUBT_QUOTED_TAB_FIELD] =
            "a field starts with a quote, which between tabs is a character like any other; add "
            "--format csv -d tab if the file quotes its fields, or --format tsv if it does not",
        [DOUBT_NO_DELIMITER] =
            "none of the first lines has the delimiter, so each is a key as a whole; -d sets the "
            "delimiter, as in -d , for CSV",
        [DOUBT_PADDED_NAME] =
            "the header has spaces around the column's name; any around its values are part of "
            "the keys, so take them out of the file, or give -f the name with its spaces",
        [DOUBT_NO_URL] = "none of the first keys is a URL with a scheme, such as https://, so they "
                         "are not tidied as URLs; -f picks a column or a JSON field",
        [DOUBT_COMMENT_AS_ROW] = "this row starts with '#' but has the key's column, so it is "
                                 "taken for data; put a space after the '#' if it is a comment",
        [DOUBT_EXCEPTION_AS_ROW] =
            "in a Postfix table this line is an exception, but -f takes its first column for a key "
            "like any other; leave -f and -d out to have it put on the allowlist",
        [DOUBT_CONTINUED_LINE] =
            "in a Postfix table this line would go on with the one before, but that one is read "
            "alone, as an entry to block; join the two",
        [DOUBT_EMPTY_KEY] = "this row has nothing in the key's column, and all such rows have one "
                            "key",
    };
    return messages[doubt];
}

static void look_for_quoted_line_end(const struct syntax *syntax, struct text text,
                                     struct records *records) {
    if (!memchr(text.start, '"', size_of_text(text)))
        return;
    struct quoting quoting = {.delimiter = syntax->suspected_delimiter,
                              .terminator = syntax->terminator};
    const char *line_end = find_quoted_terminator(&quoting, text.start, text.end);
    if (line_end)
        note_doubt(records, DOUBT_QUOTED_LINE_END, line_end);
}

static void look_for_quoted_field(struct text text, char terminator, struct records *records) {
    for (const char *at = text.start; (at = memchr(at, '"', (size_t)(text.end - at))); at++) {
        if (at == text.start || at[-1] == '\t' || at[-1] == terminator) {
            note_doubt(records, DOUBT_QUOTED_TAB_FIELD, at);
            return;
        }
    }
}

static bool starts_with_scheme(bitsift_key key) {
    const char *start = key.data, *colon = memmem(start, key.size, "://", 3);
    return colon && !memchr(start, '"', (size_t)(colon - start)) &&
           !memchr(start, ',', (size_t)(colon - start)) &&
           !memchr(start, '\t', (size_t)(colon - start));
}

static bool has_no_url(const struct records *records) {
    enum { SAMPLED_KEYS = 1000 };
    for (size_t i = 0; i < records->count && i < SAMPLED_KEYS; i++)
        if (starts_with_scheme(without_spaces(records->keys[i])))
            return false;
    return true;
}

void look_for_doubts(const struct syntax *syntax, struct text text, bool starts_list,
                     struct records *records) {
    if (syntax->suspected_delimiter)
        look_for_quoted_line_end(syntax, text, records);
    if (syntax->format == &tsv_format && !syntax->framing && has_named_field(syntax))
        look_for_quoted_field(text, syntax->terminator, records);
    if (!starts_list || records->count == 0)
        return;
    if (syntax->format->delimiter && syntax->field_count && !has_named_field(syntax) &&
        !memchr(text.start, syntax->delimiter, size_of_text(text)))
        note_doubt(records, DOUBT_NO_DELIMITER, text.start);
    if (syntax->has_padded_name && syntax->skipping.kind == BITSIFT_KEYS_TEXT)
        note_doubt(records, DOUBT_PADDED_NAME, text.start);
    if (syntax->skipping.kind == BITSIFT_KEYS_URL && has_no_url(records))
        note_doubt(records, DOUBT_NO_URL, records->spans[0].data);
}
