/* Rows of columns, with quoting. A row can take several lines, and the only way to find where rows
 * end is to scan from a row's start, as quotes.h does.
 *
 * Many CSV files have no quote at all. So each piece of text is first searched for one, and is
 * treated as plain lines if it has none. */
#include "records/columns.h"
#include "records/header.h"
#include "records/lines.h"
#include "records/quotes.h"

#include <string.h>

enum { PREFETCH_BYTES = 4096 }; /* the processor's own prefetch stops at each page of a mapping */

static struct quoting quoting_of(const struct syntax *syntax) {
    return (struct quoting){.delimiter = syntax->delimiter, .terminator = syntax->terminator};
}

static size_t measure_rows(const struct syntax *syntax, const char *text, size_t size,
                           struct search *search) {
    size_t lines = measure_lines(syntax, text, size, search);
    if (lines == 0)
        return 0;
    bool has_quotes = search->scanned > 0 || memchr(text, '"', lines);
    if (!has_quotes)
        return lines;
    struct quoting quoting = quoting_of(syntax);
    quoting.place = search->state;
    size_t whole = 0;
    for (size_t at = search->scanned; at < lines; at += STRETCH_BYTES) {
        __builtin_prefetch(text + at + PREFETCH_BYTES);
        uint64_t ends = scan_stretch(&quoting, text + at, text + lines).ending_rows;
        size_t past_last = at + STRETCH_BYTES - (size_t)__builtin_clzll(ends | 1);
        whole = ends ? past_last : whole;
    }
    search->state = quoting.place;
    search->scanned = lines;
    return whole;
}

static const char *find_header_end(const struct syntax *syntax, struct text text) {
    struct quoting quoting = quoting_of(syntax);
    return find_row_end(&quoting, text.start, text.end);
}

static void split_quoted_rows(const struct syntax *syntax, struct text text,
                              struct records *records) {
    struct quoting quoting = quoting_of(syntax);
    const char *row = text.start;
    for (const char *at = text.start; at < text.end; at += STRETCH_BYTES) {
        struct terminators found = scan_stretch(&quoting, at, text.end);
        if (records->count + STRETCH_BYTES > records->capacity)
            reserve_records(records, records->count + STRETCH_BYTES);
        for (uint64_t ends = found.ending_rows; ends; ends &= ends - 1) {
            const char *end = at + __builtin_ctzll(ends);
            records->spans[records->count++] = span_between(row, end);
            row = end + 1;
        }
        for (uint64_t quoted = found.all & ~found.ending_rows; quoted; quoted &= quoted - 1)
            records->line_ends++;
    }
    records->line_ends += records->count;
    if (row != text.end)
        die_as_changed(text);
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    bool has_quotes = memchr(text.start, '"', size_of_text(text));
    if (has_quotes)
        split_quoted_rows(syntax, text, records);
    else
        split_lines(syntax, text, records);
    take_column_keys(syntax, text, has_quotes, records);
}

const struct record_format csv_format = {
    .name = "CSV",
    .delimiter = ',',
    .measure_records = measure_rows,
    .count_in_sample = count_lines,
    .settle = find_named_columns,
    .find_header_end = find_header_end,
    .split = split,
    .unended_message =
        "a quoted field is never closed; with --format tsv, a quote is a character like any other",
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
