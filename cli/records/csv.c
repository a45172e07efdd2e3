/* The format of -f with a delimiter other than tab. A field that starts with a double quote runs to
 * the matching one, and may hold delimiters, line ends and doubled quotes. So a row can take
 * several lines, and the only way to find where rows end is to scan from a row's start.
 *
 * That scan is slow, and many CSV files have no quote at all. So each piece of text is first
 * searched for one, and is treated as plain lines if it has none. */
#include "records/columns.h"
#include "records/lines.h"

#include <string.h>

enum place {
    MAY_OPEN_QUOTES, /* at the start of a field, or just past a closing quote */
    IN_QUOTES,
    IN_BARE_TEXT,
};

static bool is_chosen(const struct syntax *syntax) {
    return syntax->column && syntax->delimiter != '\t';
}

/* The terminator of the row that `at` is in, or NULL if the text ends first. `*place` says what
 * `at` is inside of, and is updated so that the scan can go on when more text has come. */
static const char *scan_row(const struct syntax *syntax, const char *at, const char *end,
                            unsigned *place) {
    for (; at < end; at++) {
        if (*place == IN_QUOTES) {
            at = memchr(at, '"', (size_t)(end - at));
            if (!at)
                return NULL;
            /* A doubled quote needs no case of its own: it closes the quotes and opens them. */
            *place = MAY_OPEN_QUOTES;
        } else if (*place == MAY_OPEN_QUOTES && *at == '"') {
            *place = IN_QUOTES;
        } else {
            while (at < end && *at != syntax->delimiter && *at != syntax->terminator)
                at++;
            if (at == end) {
                *place = IN_BARE_TEXT;
                return NULL;
            }
            *place = MAY_OPEN_QUOTES;
            if (*at == syntax->terminator)
                return at;
        }
    }
    return NULL;
}

static size_t measure_rows(const struct syntax *syntax, const char *text, size_t size,
                           struct search *search) {
    size_t lines = measure_lines(syntax, text, size, search);
    if (lines == 0)
        return 0;
    bool has_quotes = search->scanned > 0 || memchr(text, '"', lines);
    if (!has_quotes)
        return lines;
    size_t whole = 0;
    const char *end = scan_row(syntax, text + search->scanned, text + lines, &search->state);
    while (end) {
        whole = (size_t)(end + 1 - text);
        end = scan_row(syntax, end + 1, text + lines, &search->state);
    }
    search->scanned = lines;
    return whole;
}

static const char *find_row_end(const struct syntax *syntax, struct text text) {
    unsigned place = MAY_OPEN_QUOTES;
    return scan_row(syntax, text.start, text.end, &place);
}

static void split_quoted_rows(const struct syntax *syntax, struct text text,
                              struct records *records) {
    records->line_ends += count_lines(syntax, text.start, size_of_text(text));
    for (const char *end = find_row_end(syntax, text); end; end = find_row_end(syntax, text)) {
        append_record(records, text.start, end);
        text.start = end + 1;
    }
}

static void split(const struct syntax *syntax, struct text text, struct skipping skipping,
                  struct records *records) {
    bool has_quotes = memchr(text.start, '"', size_of_text(text));
    if (has_quotes)
        split_quoted_rows(syntax, text, records);
    else
        split_lines(syntax, text, records);
    take_column_keys(syntax, text, has_quotes, skipping, records);
}

const struct record_format csv_format = {
    .is_chosen = is_chosen,
    .measure_records = measure_rows,
    .count_in_sample = count_lines,
    .find_header_end = find_row_end,
    .split = split,
    .unended_message = "a quoted field is never closed",
    .prints_whole_lines = true,
};
