/* Rows of columns, with quoting. A row can take several lines, and the only way to find where rows
 * end is to scan from a row's start, as quotes.h does.
 *
 * Many CSV files have no quote at all. So each piece of text is first searched for one, and is
 * treated as plain lines if it has none. */
#include "common/memory.h"
#include "records/cells.h"
#include "records/columns.h"
#include "records/lines.h"
#include "records/quotes.h"

#include <string.h>

enum { SEARCHED_END_BYTES = 16384 };

static struct quoting start_quoting(const struct syntax *syntax) {
    return quoting_of(syntax->table.dialect, syntax->terminator);
}

/* The length up to the last row's end in the text from `from` on, or 0 if there is none. */
static size_t measure_from(struct quoting *quoting, const char *text, size_t from, size_t size) {
    const char *end = find_end_of_rows(quoting, text + from, text + size);
    return end ? (size_t)(end - text) : 0;
}

/* A quote that follows a plain character either closes a field or is plain itself. Unless another
 * comes next, the text after it is outside quotes whatever came before. So a scan can start at such
 * a quote near the end, which spares the one thread that reads a pass over all the text. */
static size_t measure_from_late_quote(const struct syntax *syntax, const char *text, size_t size) {
    for (size_t at = size > SEARCHED_END_BYTES ? size - SEARCHED_END_BYTES : 1; at + 1 < size;
         at++) {
        if (text[at] != '"' || text[at + 1] == '"' || text[at - 1] == '"' || text[at - 1] == ' ' ||
            text[at - 1] == syntax->table.dialect.delimiter || text[at - 1] == syntax->terminator)
            continue;
        struct quoting quoting = start_quoting(syntax);
        quoting.place = IN_BARE_TEXT;
        return measure_from(&quoting, text, at + 1, size);
    }
    return 0;
}

static size_t measure_rows(const struct syntax *syntax, const char *text, size_t size,
                           struct search *search) {
    size_t lines = measure_lines(syntax, text, size, search);
    if (lines == 0 || (search->scanned == 0 && !memchr(text, '"', lines)))
        return lines;
    size_t whole = search->scanned == 0 ? measure_from_late_quote(syntax, text, lines) : 0;
    if (whole)
        return whole;
    struct quoting quoting = start_quoting(syntax);
    quoting.place = search->state;
    whole = measure_from(&quoting, text, search->scanned, lines);
    search->state = quoting.place;
    search->scanned = lines;
    return whole;
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    bool has_quotes = memchr(text.start, '"', size_of_text(text));
    if (!has_quotes)
        split_lines(syntax, text, records);
    else if (list_rows(start_quoting(syntax), text.start, text.end, records) != text.end)
        die_as_changed(text);
    take_column_keys(syntax, text, has_quotes, records);
}

static const char *find_escaped(const struct records *records, size_t index) {
    const struct syntax *syntax = records->syntax;
    bitsift_key row = records->spans[index];
    struct cells cells =
        cells_of(tidies_records(syntax) ? without_cr(row) : row, syntax->table.dialect);
    cells.dialect.has_quoting = true;
    struct cell cell = {0};
    for (uint64_t column = 0; column < larger(syntax->fields[0].column, 1); column++)
        if (!cells.at || !take_cell(&cells, &cell))
            return end_of(row);
    return cell.text.data;
}

static const char *skip_escaped(const char *at, const char *end, size_t size) {
    while (size && at < end) {
        size_t plain = smaller(size, (size_t)(end - at));
        const char *quote = memchr(at, '"', plain);
        size -= quote ? (size_t)(quote + 1 - at) : plain;
        at = quote ? quote + 2 : at + plain;
    }
    return at < end ? at : end;
}

const struct record_format csv_format = {
    .name = "CSV",
    .measure_records = measure_rows,
    .count_in_sample = count_lines,
    .split = split,
    .find_escaped = find_escaped,
    .skip_escaped = skip_escaped,
    .unended_message = "a quoted field is never closed; with --format tsv or --format lines, a "
                       "quote is a character like any other",
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
