#include "records/sample.h"

#include "records/lines.h"
#include "records/quotes.h"

static struct row describe_row(bitsift_key text, struct dialect dialect) {
    struct row row = {
        .text = text, .is_comment = *(const char *)text.data == '#', .is_padded = true};
    struct cells cells = cells_of(text, dialect);
    while (cells.at && !row.is_badly_quoted) {
        struct cell cell;
        row.is_padded &= row.width == 0 || cells.at == cells.end || *cells.at == ' ';
        row.is_badly_quoted = !take_cell(&cells, &cell);
        row.width++;
        row.filled += row.is_badly_quoted || without_spaces(cell.text).size;
    }
    return row;
}

void take_sample(const struct syntax *syntax, struct dialect dialect, struct text text,
                 struct sample *sample) {
    sample->dialect = dialect;
    sample->count = 0;
    sample->ends_in_quotes = false;
    bool follows_gap = false;
    while (text.start < text.end && sample->count < MOST_SAMPLED_ROWS) {
        const char *end = find_line_end(syntax, text);
        if (dialect.has_quoting)
            end = find_row_end(quoting_of(dialect, syntax->terminator), text.start, text.end);
        if (!end) {
            sample->ends_in_quotes = true;
            return;
        }
        struct row row =
            describe_row(without_cr(without_mark(span_between(text.start, end))), dialect);
        row.next = text.start = end + 1;
        row.follows_gap = follows_gap;
        follows_gap = row.filled == 0;
        if (row.filled)
            sample->rows[sample->count++] = row;
    }
}
