#include "records/plain_rows.h"

#include "records/cells.h"
#include "records/header.h"
#include "records/lines.h"

bool may_have_plain_rows(const struct syntax *syntax) {
    return syntax->field_count == 1 && !syntax->table.dialect.is_padded && tidies_records(syntax);
}

/* No cell that starts with a space is plain, as a quote may follow that. */
ALWAYS_INLINE bool take_plain_cell(struct cells *cells, uint64_t column, struct cell *cell) {
    do {
        if (!cells->at || (cells->dialect.has_quoting && *cells->at == ' ') ||
            !take_cell(cells, cell))
            return false;
    } while (--column);
    if (cell->text.size == 0 || cell->has_doubled_quotes)
        return false;
    unsigned char first = *(const unsigned char *)cell->text.data;
    return first > '"' && first != (unsigned char)cells->dialect.delimiter;
}

ALWAYS_INLINE bool ends_within(struct cells *cells, uint64_t most_cells) {
    struct cell cell;
    while (cells->at)
        if (!most_cells-- || !take_cell(cells, &cell))
            return false;
    return true;
}

/* All that the loop uses is in variables of its own, so that it can stay in registers. */
ALWAYS_INLINE size_t keep_rows(const struct syntax *syntax, bool has_quotes, size_t next,
                               size_t count, struct records *records) {
    const struct table_form *table = &syntax->table;
    const struct dialect dialect = {table->dialect.delimiter, has_quotes, false};
    const uint64_t column = syntax->fields[0].column;
    const bool has_header = table->first_row == FIRST_ROW_IS_HEADER;
    const bool has_width = has_named_field(syntax) && table->width >= column;
    const uint64_t most_later_cells = has_width ? table->width - column : UINT64_MAX;
    bitsift_key *spans = records->spans, *keys = records->own_keys;
    size_t kept = records->count;
    for (; next < count; next++) {
        bitsift_key span = spans[next];
        prefetch_after(span.data);
        struct cells cells = cells_of(without_cr(span), dialect);
        struct cell cell;
        if (may_start_with_mark(span) || !take_plain_cell(&cells, column, &cell) ||
            (has_header && may_be_name(table, cell.text)) ||
            ((has_quotes || has_width) && !ends_within(&cells, most_later_cells)))
            break;
        spans[kept] = span;
        keys[kept++] = cell.text;
    }
    records->count = kept;
    return next;
}

size_t keep_plain_rows(const struct syntax *syntax, bool has_quotes, size_t next, size_t count,
                       struct records *records) {
    return has_quotes ? keep_rows(syntax, true, next, count, records)
                      : keep_rows(syntax, false, next, count, records);
}
