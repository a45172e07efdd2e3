#include "records/columns.h"

#include "common/memory.h"
#include "common/phrases.h"
#include "records/cells.h"
#include "records/comments.h"
#include "records/dialect.h"
#include "records/header.h"
#include "records/lines.h"
#include "records/plain_rows.h"
#include "records/row_comments.h"

#include <ctype.h>

enum finding { FOUND, EMPTY, MISSING, BADLY_QUOTED, PAST_HEADER, OTHER_HEADER };

/* What holds for all the rows of one text. */
struct rows {
    const struct syntax *syntax;
    struct dialect dialect; /* it has no quoting if the text has no quote */
    piece delimiters;
    uint64_t last_column;  /* of the key */
    uint64_t most_columns; /* if a name leads to the key, or else 0 */
    /* A stray quote after the key can have swallowed whole lines, and a stray delimiter before it
     * shows only in the number of cells. So where either can be told, all of a row is read. */
    bool reads_whole_rows;
    bool has_header;
    const char *text, *tabbed; /* unless NULL, the text again with tabs for its delimiters */
};

/* What was found in one row. */
struct found {
    enum finding finding;
    bitsift_key key;
    bitsift_key first_cell; /* of the key */
};

static struct rows rows_for(const struct syntax *syntax, bool has_quotes) {
    struct rows rows = {.syntax = syntax,
                        .dialect = syntax->table.dialect,
                        .delimiters = piece_of(syntax->table.dialect.delimiter),
                        .most_columns = has_named_field(syntax) ? syntax->table.width : 0,
                        .has_header = syntax->table.first_row == FIRST_ROW_IS_HEADER};
    rows.dialect.has_quoting = has_quotes;
    rows.reads_whole_rows = has_quotes || rows.most_columns;
    for (size_t i = 0; i < syntax->field_count; i++)
        rows.last_column = larger(rows.last_column, syntax->fields[i].column);
    return rows;
}

/* Filling a piece with the delimiter for each row would take a fifth of this file's time. */
ALWAYS_INLINE struct cells cells_in(const struct rows *rows, bitsift_key row) {
    return (struct cells){row.data, end_of(row), rows->dialect, rows->delimiters};
}

/* Some programs take such a field as quoted and some do not, so it is refused. */
static bool has_space_before_quote(const struct rows *rows, struct cell cell) {
    const char *at = cell.text.data, *end = end_of(cell.text);
    if (at == end || *at != ' ' || cell.is_quoted || !rows->dialect.has_quoting)
        return false;
    while (at < end && *at == ' ')
        at++;
    return at < end && *at == '"';
}

ALWAYS_INLINE bool is_blank(bitsift_key value) {
    return value.size == 0 ||
           (*(const unsigned char *)value.data <= ' ' && without_spaces(value).size == 0);
}

static void add_cell_to_key(struct records *records, struct cell cell, bool is_first) {
    add_field_to_key(records, value_of(cell, &records->scratch), is_first);
}

ALWAYS_INLINE bitsift_key key_of_cell(struct cell cell, struct records *records) {
    if (!cell.has_doubled_quotes)
        return cell.text;
    extend_key(records, write_cell(cell, room_in_key(records, cell.text.size)));
    return finish_key(records);
}

/* ---- The whole row ---- */

/* A spreadsheet may fill its rows up with empty cells that the header has no names for. */
static uint64_t least_cells_in_key(const struct rows *rows) {
    const struct table_form *table = &rows->syntax->table;
    return rows->has_header && table->named_width < table->width ? table->named_width : UINT64_MAX;
}

/* Where nothing is quoted or needs an escape, the keys are the text with tabs for its delimiters.
 * One pass makes them all. */
static void make_tabbed_text(struct rows *rows, struct text text, struct records *records) {
    const struct syntax *syntax = rows->syntax;
    size_t size = size_of_text(text);
    const char delimiter = rows->dialect.delimiter;
    if (syntax->field_count || syntax->table.whole_key != KEY_OF_CELLS ||
        rows->dialect.has_quoting || rows->dialect.is_padded ||
        least_cells_in_key(rows) != UINT64_MAX || memchr(text.start, '\\', size) ||
        (delimiter != '\t' && memchr(text.start, '\t', size)))
        return;
    char *restrict out = room_in_key(records, size);
    const char *restrict in = text.start;
    for (size_t i = 0; i < size; i++)
        out[i] = (char)(in[i] == delimiter ? '\t' : in[i]);
    extend_key(records, size);
    rows->text = text.start;
    rows->tabbed = finish_key(records).data;
}

static struct found find_whole_key(const struct rows *rows, bitsift_key row,
                                   struct records *records) {
    struct cells cells = cells_in(rows, row);
    struct cell cell;
    if (!take_cell(&cells, &cell))
        return (struct found){.finding = BADLY_QUOTED};
    struct found found = {.key = row, .first_cell = cell.text};
    enum whole_key whole_key = rows->syntax->table.whole_key;
    if (rows->tabbed)
        found.key.data = rows->tabbed + ((const char *)row.data - rows->text);
    else if (whole_key == KEY_OF_ONE_COLUMN && !cells.at)
        found.key = key_of_cell(cell, records);
    if (rows->tabbed || whole_key != KEY_OF_CELLS)
        return found;

    size_t spare_cells = 0;
    add_cell_to_key(records, cell, true);
    for (uint64_t column = 2; cells.at && found.finding == FOUND; column++) {
        if (!take_cell(&cells, &cell) || has_space_before_quote(rows, cell)) {
            found.finding = BADLY_QUOTED;
        } else {
            add_cell_to_key(records, cell, false);
            spare_cells =
                column > least_cells_in_key(rows) && !cell.text.size ? spare_cells + 1 : 0;
        }
    }
    found.key = finish_key(records);
    found.key.size -= spare_cells;
    return found;
}

/* ---- Some of its cells ---- */

/* Puts each field's cell at the field's own index. */
ALWAYS_INLINE enum finding find_cells(const struct rows *rows, bitsift_key row,
                                      struct cell *found) {
    const struct syntax *syntax = rows->syntax;
    struct cells cells = cells_in(rows, row);
    uint64_t column = 0;
    while (cells.at && (column < rows->last_column || rows->reads_whole_rows)) {
        struct cell cell;
        column++;
        if (!take_cell(&cells, &cell))
            return BADLY_QUOTED;
        if (column > rows->last_column) {
            if (rows->most_columns && column > rows->most_columns && cell.text.size)
                return PAST_HEADER;
            continue;
        }
        if (has_space_before_quote(rows, cell))
            return BADLY_QUOTED;
        for (size_t i = 0; i < syntax->field_count; i++)
            if (syntax->fields[i].column == column)
                found[i] = cell;
    }
    return column >= rows->last_column ? FOUND : MISSING;
}

ALWAYS_INLINE struct found find_key_of_fields(const struct rows *rows, bitsift_key row,
                                              struct cell *cells, struct records *records) {
    struct found found = {.finding = find_cells(rows, row, cells)};
    if (found.finding != FOUND)
        return found;
    size_t count = rows->syntax->field_count;
    bool has_value = !is_blank(cells[0].text);
    found.first_cell = cells[0].text;
    if (count == 1) {
        found.key = key_of_cell(cells[0], records);
    } else {
        for (size_t i = 0; i < count; i++) {
            add_cell_to_key(records, cells[i], i == 0);
            has_value |= !is_blank(cells[i].text);
        }
        found.key = finish_key(records);
    }
    found.finding = has_value ? FOUND : EMPTY;
    return found;
}

/* ---- Rows that are no data ---- */

static bool has_only_marks(const struct rows *rows, bitsift_key row) {
    for (const char *at = row.data; at < end_of(row); at++)
        if (*at != rows->dialect.delimiter && *at != '"' && !isspace((unsigned char)*at))
            return false;
    return true;
}

static bool has_only_blank_cells(const struct rows *rows, bitsift_key row) {
    struct cells cells = cells_in(rows, row);
    struct cell cell;
    while (cells.at)
        if (!take_cell(&cells, &cell) || !is_blank(cell.text))
            return false;
    return true;
}

/* A spreadsheet saves an empty row as its delimiters alone. Only as text is a quote or a quoted
 * delimiter a value. Most rows show in their first two bytes that they have one. */
ALWAYS_INLINE bool has_no_values(const struct rows *rows, bitsift_key row) {
    if (row.size == 0)
        return true;
    const char *start = row.data;
    unsigned char first = (unsigned char)(start[0] == '"' ? start[1] : start[0]);
    bool may_be_blank = first <= '"' || first == (unsigned char)rows->dialect.delimiter;
    if (!may_be_blank)
        return false;
    if (rows->syntax->skipping.kind == BITSIFT_KEYS_TEXT)
        return has_only_blank_cells(rows, row);
    return has_only_marks(rows, row);
}

/* Files that were joined each bring their own. */
static bool repeats_head(const struct rows *rows, bitsift_key row, struct found *found) {
    const struct syntax *syntax = rows->syntax;
    if (syntax->table.is_header_a_value)
        return false;
    enum later_row later = compare_with_header(&syntax->table, row);
    if (later == LATER_ROW_IS_OTHER_HEADER)
        found->finding = OTHER_HEADER;
    return later == LATER_ROW_REPEATS_HEADER || delimiter_named_by(row);
}

static void fail_at_row(const struct rows *rows, bitsift_key row, enum finding finding,
                        struct failure *failure) {
    enum { LIKE_A_YEAR = 1000 };
    struct phrase delimiter = quoted_phrase(&rows->dialect.delimiter, 1);
    struct phrase quoted = quoted_phrase(row.data, row.size);
    if (finding == BADLY_QUOTED)
        fail_at(failure, row.data,
                "a quoted field has a space before it or text after its closing quote; is the "
                "delimiter (-d) right, and is each quote inside a field doubled? With --format %s, "
                "a quote is a character like any other",
                rows->last_column ? "tsv" : "lines");
    else if (finding == OTHER_HEADER)
        fail_at(failure, row.data,
                "%s is another header, with its columns in other places; name the files one by "
                "one, rather than joining them",
                quoted.text);
    else if (finding == PAST_HEADER)
        fail_at(failure, row.data,
                "%s has more than the header's %s columns, so a name may not lead to the right "
                "one; quote each field that holds the delimiter, or give -f a number",
                quoted.text, count_phrase(rows->most_columns).text);
    else if (rows->last_column >= LIKE_A_YEAR)
        fail_at(failure, row.data, "%s has no column %s; if that is a name, type it as -f '\\%llu'",
                quoted.text, count_phrase(rows->last_column).text,
                (unsigned long long)rows->last_column);
    else
        fail_at(failure, row.data,
                "%s has no column %s; check -f and the delimiter (-d), which is %s", quoted.text,
                count_phrase(rows->last_column).text,
                rows->dialect.delimiter == '\t' ? "a tab" : delimiter.text);
}

void take_column_keys(const struct syntax *syntax, struct text text, bool has_quotes,
                      struct records *records) {
    struct rows rows = rows_for(syntax, has_quotes);
    const bool is_tidied = tidies_records(syntax),
               may_be_rules = has_comments(syntax->skipping.kind);
    const bool has_sender_comments = may_have_sender_comments(text, syntax->skipping);
    records->may_hold_comments = has_sender_comments;
    struct cell cells[MAX_FIELDS] = {0};
    size_t count = begin_keeping(records);
    make_tabbed_text(&rows, text, records);
    const bool may_be_plain = may_have_plain_rows(syntax) && !may_be_rules && !has_sender_comments;
    for (size_t i = 0; i < count; i++) {
        if (may_be_plain)
            i = keep_plain_rows(syntax, has_quotes, i, count, records);
        if (i == count)
            break;
        prefetch_after(records->spans[i].data);
        bitsift_key span = is_tidied ? without_mark(records->spans[i]) : records->spans[i];
        bitsift_key row = is_tidied ? without_cr(span) : span;
        if (has_no_values(&rows, row)) {
            if (syntax->skipping.keeps_blank_lines)
                set_aside_as_keyless(records, span);
            continue;
        }
        struct found found = syntax->field_count ? find_key_of_fields(&rows, row, cells, records)
                                                 : find_whole_key(&rows, row, records);
        if (rows.has_header &&
            (found.finding > EMPTY || may_be_name(&syntax->table, found.first_cell)) &&
            repeats_head(&rows, row, &found))
            continue;
        if (may_be_rules) {
            bool may_be_sender =
                has_sender_comments && found.finding == FOUND && is_comment_or_address(found.key);
            if (!may_be_sender &&
                takes_row_as_rule(syntax, span, found.finding <= EMPTY ? &found.key : NULL,
                                  records))
                continue;
        }
        if (found.finding == FOUND) {
            keep_record(records, span,
                        has_sender_comments ? without_comment(syntax, found.key) : found.key);
        } else if (found.finding == EMPTY) {
            set_aside_as_keyless(records, span);
        } else {
            fail_at_row(&rows, row, found.finding, &records->failure);
            if (!pass_over_invalid(records, span,
                                   syntax->skips_invalid && found.finding != OTHER_HEADER))
                break;
        }
    }
}
