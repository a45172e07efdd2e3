/* The cells of one row of a table, one after another. */
#ifndef RECORDS_CELLS_H
#define RECORDS_CELLS_H

#include "records/records.h"
#include "records/scan.h"
#include "records/table.h"

struct cells {
    const char *at, *end; /* `at` is NULL after the last cell */
    struct dialect dialect;
    piece delimiters; /* filled with the dialect's */
};

struct cell {
    bitsift_key text; /* without the quotes around it */
    bool is_quoted, has_doubled_quotes;
};

static inline struct cells cells_of(bitsift_key row, struct dialect dialect) {
    return (struct cells){row.data, end_of(row), dialect, piece_of(dialect.delimiter)};
}

static inline const char *skip_padding(const struct cells *cells, const char *at) {
    while (cells->dialect.is_padded && at < cells->end && *at == ' ')
        at++;
    return at;
}

/* False if the cell's quotes are never closed, or if text follows them. */
ALWAYS_INLINE bool take_cell(struct cells *cells, struct cell *cell) {
    const char *start = skip_padding(cells, cells->at), *end = cells->end, *stop;
    cell->is_quoted = cells->dialect.has_quoting && start < end && *start == '"';
    cell->has_doubled_quotes = false;
    if (cell->is_quoted) {
        const char *quote = find_byte(start + 1, end, '"');
        for (; quote + 1 < end && quote[1] == '"'; quote = find_byte(quote + 2, end, '"'))
            cell->has_doubled_quotes = true;
        stop = skip_padding(cells, quote + 1);
        if (quote == end || (stop < end && *stop != cells->dialect.delimiter))
            return false;
        cell->text = span_between(start + 1, quote);
    } else {
        stop = find_byte_of(start, end, cells->delimiters);
        cell->text = span_between(start, stop);
        while (cells->dialect.is_padded && cell->text.size && end_of(cell->text)[-1] == ' ')
            cell->text.size--;
    }
    cells->at = stop < end ? stop + 1 : NULL;
    return true;
}

/* Writes the cell's value, which is no longer than its text, and returns the size. */
static inline size_t write_cell(struct cell cell, char *out) {
    const char *text = cell.text.data;
    size_t size = 0;
    for (size_t i = 0; i < cell.text.size; i++) {
        out[size++] = text[i];
        i += cell.has_doubled_quotes && text[i] == '"';
    }
    return size;
}

/* The cell's value, which lasts until the next use of the scratch. */
static inline bitsift_key value_of(struct cell cell, struct buffer *scratch) {
    if (!cell.has_doubled_quotes)
        return cell.text;
    reserve(scratch, cell.text.size);
    return (bitsift_key){scratch->bytes, write_cell(cell, scratch->bytes)};
}

#endif
