#include "records/columns.h"

#include "common/phrases.h"
#include "records/cells.h"
#include "records/comments.h"
#include "records/lines.h"

#include <ctype.h>

enum finding { FOUND, MISSING, BADLY_QUOTED, PAST_HEADER };

/* What holds for all the rows of one text. */
struct table {
    const struct syntax *syntax;
    bool has_quotes;
    uint64_t last_column; /* of the key */
    /* A stray quote after the key can have swallowed whole lines, and a stray delimiter before it
     * shows only in the number of cells. So where either can be told, all of a row is read. */
    bool reads_whole_rows;
};

static struct table table_for(const struct syntax *syntax, bool has_quotes) {
    struct table table = {.syntax = syntax,
                          .has_quotes = has_quotes,
                          .reads_whole_rows = has_quotes || syntax->header_columns};
    for (size_t i = 0; i < syntax->field_count; i++)
        if (syntax->fields[i].column > table.last_column)
            table.last_column = syntax->fields[i].column;
    return table;
}

/* Some programs take such a field as quoted and some do not, so it is refused. */
static bool has_space_before_quote(const struct table *table, struct cell cell) {
    const char *at = cell.text.data, *end = end_of(cell.text);
    if (at == end || *at != ' ' || cell.is_quoted || !table->has_quotes)
        return false;
    while (at < end && *at == ' ')
        at++;
    return at < end && *at == '"';
}

static void add_cell_to_key(struct records *records, struct cell cell, bool is_first) {
    add_field_to_key(records, value_of(cell, &records->scratch), is_first);
}

static enum finding find_key_of_all_cells(const struct table *table, bitsift_key row,
                                          struct records *records, bitsift_key *key) {
    struct cells cells = cells_of(row, table->syntax->delimiter, table->has_quotes);
    enum finding finding = FOUND;
    for (bool is_first = true; cells.at && finding == FOUND; is_first = false) {
        struct cell cell;
        if (take_cell(&cells, &cell) && !has_space_before_quote(table, cell))
            add_cell_to_key(records, cell, is_first);
        else
            finding = BADLY_QUOTED;
    }
    *key = finish_key(records);
    return finding;
}

/* Puts each field's cell at the field's own index. */
static enum finding find_cells(const struct table *table, bitsift_key row, struct cell *found) {
    const struct syntax *syntax = table->syntax;
    struct cells cells = cells_of(row, syntax->delimiter, table->has_quotes);
    uint64_t column = 0;
    while (cells.at && (column < table->last_column || table->reads_whole_rows)) {
        struct cell cell;
        column++;
        if (!take_cell(&cells, &cell))
            return BADLY_QUOTED;
        if (column > table->last_column) {
            if (syntax->header_columns && column > syntax->header_columns && cell.text.size)
                return PAST_HEADER;
            continue;
        }
        if (has_space_before_quote(table, cell))
            return BADLY_QUOTED;
        for (size_t i = 0; i < syntax->field_count; i++)
            if (syntax->fields[i].column == column)
                found[i] = cell;
    }
    return column >= table->last_column ? FOUND : MISSING;
}

static bitsift_key key_of_cells(const struct cell *cells, size_t count, struct records *records) {
    if (count == 1 && !cells[0].has_doubled_quotes)
        return cells[0].text;
    if (count == 1)
        extend_key(records, write_cell(cells[0], room_in_key(records, cells[0].text.size)));
    else
        for (size_t i = 0; i < count; i++)
            add_cell_to_key(records, cells[i], i == 0);
    return finish_key(records);
}

static bool has_only_marks(const struct syntax *syntax, bitsift_key row) {
    for (const char *at = row.data; at < end_of(row); at++)
        if (*at != syntax->delimiter && *at != '"' && !isspace((unsigned char)*at))
            return false;
    return true;
}

static bool has_only_blank_cells(const struct table *table, bitsift_key row) {
    struct cells cells = cells_of(row, table->syntax->delimiter, table->has_quotes);
    struct cell cell;
    while (cells.at)
        if (!take_cell(&cells, &cell) || without_spaces(cell.text).size)
            return false;
    return true;
}

/* A spreadsheet saves an empty row as its delimiters alone. Only as text is a quote or a quoted
 * delimiter a value. Most rows show in their first two bytes that they have one. */
ALWAYS_INLINE bool has_no_values(const struct table *table, bitsift_key row) {
    if (row.size == 0)
        return true;
    const char *start = row.data;
    unsigned char first = (unsigned char)(start[0] == '"' ? start[1] : start[0]);
    bool may_be_blank = first <= '"' || first == (unsigned char)table->syntax->delimiter;
    if (!may_be_blank)
        return false;
    if (table->syntax->skipping.kind == BITSIFT_KEYS_TEXT)
        return has_only_blank_cells(table, row);
    return has_only_marks(table->syntax, row);
}

/* A row that has data must not vanish, even if its key is empty or its first column is "#12". So a
 * row that may be a comment is one only if it lacks the key's column, starts with it, or could be
 * nothing else. */
static bool is_skipped_row(const struct syntax *syntax, bitsift_key row, enum finding finding,
                           struct records *records) {
    bitsift_key_kind kind = syntax->skipping.kind;
    if (is_adblock_comment(kind, row))
        return true;
    if (!is_skipped(kind, row))
        return false;
    bool starts_with_key = syntax->fields[0].column <= 1 && *(const char *)row.data == '#';
    if (finding != FOUND || starts_with_key || is_surely_comment(row, syntax->delimiter))
        return true;
    note_doubt(records, DOUBT_COMMENT_AS_ROW, row.data);
    return false;
}

static void look_for_exception(const struct syntax *syntax, bitsift_key row,
                               struct records *records) {
    if (syntax->skipping.takes_exceptions_as_keys || !isspace((unsigned char)syntax->delimiter) ||
        syntax->fields[0].column != 1 || syntax->has_header ||
        records->doubts[DOUBT_EXCEPTION_AS_ROW])
        return;
    bitsift_rule rule = bitsift_read_rule(syntax->skipping.kind, false, row.data, row.size);
    if (rule.effect == BITSIFT_RULE_ALLOWS)
        note_doubt(records, DOUBT_EXCEPTION_AS_ROW, row.data);
}

static void fail_at_row(const struct table *table, bitsift_key row, enum finding finding,
                        struct failure *failure) {
    const struct syntax *syntax = table->syntax;
    enum { LIKE_A_YEAR = 1000 };
    struct phrase delimiter = quoted_phrase(&syntax->delimiter, 1);
    if (finding == BADLY_QUOTED)
        fail_at(
            failure, row.data,
            "a quoted field has a space before it or text after its closing quote; is the "
            "delimiter (-d) right, and is each quote inside a field doubled? With --format tsv, "
            "a quote is a character like any other");
    else if (finding == PAST_HEADER)
        fail_at(failure, row.data,
                "%s has more than the header's %s columns, so a name may not lead to the right "
                "one; quote each field that holds the delimiter, or give -f a number",
                quoted_phrase(row.data, row.size).text, count_phrase(syntax->header_columns).text);
    else if (table->last_column >= LIKE_A_YEAR)
        fail_at(failure, row.data, "%s has no column %s; if that is a name, type it as -f '\\%llu'",
                quoted_phrase(row.data, row.size).text, count_phrase(table->last_column).text,
                (unsigned long long)table->last_column);
    else
        fail_at(failure, row.data,
                "%s has no column %s; check -f and the delimiter (-d), which is %s",
                quoted_phrase(row.data, row.size).text, count_phrase(table->last_column).text,
                syntax->delimiter == '\t' ? "a tab" : delimiter.text);
}

void take_column_keys(const struct syntax *syntax, struct text text, bool has_quotes,
                      struct records *records) {
    const struct table table = table_for(syntax, has_quotes);
    bool cuts_cr = may_have_crs(syntax, text);
    bool skips_rows = syntax->skipping.kind != BITSIFT_KEYS_TEXT;
    /* For text in columns that are picked by number, release 0.1 gave an empty row a key. */
    bool skips_empty_rows =
        skips_rows || (syntax->header_columns && !syntax->skipping.keeps_blank_lines);
    bool has_sender_comments = may_have_sender_comments(text, syntax->skipping);
    records->may_hold_comments = has_sender_comments;
    struct cell cells[MAX_FIELDS] = {0};
    for (size_t i = 0, count = begin_keeping(records); i < count; i++) {
        bitsift_key span = records->spans[i];
        prefetch_after(span.data);
        bitsift_key row = cuts_cr ? without_cr(span) : span;
        if (skips_empty_rows && has_no_values(&table, row))
            continue;
        /* An empty line has no columns, but is no mistake either. Its key is empty. */
        bitsift_key key = row;
        enum finding finding = FOUND;
        if (row.size && syntax->field_count == 0) {
            finding = find_key_of_all_cells(&table, row, records, &key);
        } else if (row.size) {
            finding = find_cells(&table, row, cells);
            if (finding == FOUND)
                key = key_of_cells(cells, syntax->field_count, records);
        }

        if (skips_rows) {
            bool may_be_sender =
                has_sender_comments && finding == FOUND && is_comment_or_address(key);
            if (!may_be_sender && is_skipped_row(syntax, row, finding, records))
                continue;
            look_for_exception(syntax, row, records);
        }
        if (finding == FOUND) {
            if (key.size == 0 && skips_empty_rows && !skips_rows)
                note_doubt(records, DOUBT_EMPTY_KEY, row.data);
            keep_record(records, span, has_sender_comments ? without_comment(syntax, key) : key);
            continue;
        }
        fail_at_row(&table, row, finding, &records->failure);
        if (!pass_over_invalid(records, span, syntax->skips_invalid))
            break;
    }
}
