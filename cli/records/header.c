#include "records/header.h"

#include "common/phrases.h"
#include "records/cells.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* What a row has of one name. A loose match may differ in the case of ASCII letters, and in the
 * spaces around it. */
struct matches {
    uint64_t columns;
    uint64_t exact_count, exact_column, loose_count, loose_column;
    bool is_padded; /* the last loose match has spaces around it */
};

static struct matches match_name(struct cells cells, bitsift_key name) {
    struct matches matches = {0};
    struct buffer scratch = {0};
    struct cell cell;
    bitsift_key bare_name = without_spaces(name);
    while (cells.at && take_cell(&cells, &cell)) {
        bitsift_key value = value_of(cell, &scratch), bare = without_spaces(value);
        matches.columns++;
        if (are_same_bytes(value, name)) {
            matches.exact_count++;
            matches.exact_column = matches.columns;
        }
        if (bare.size == bare_name.size && strncasecmp(bare.data, bare_name.data, bare.size) == 0) {
            matches.loose_count++;
            matches.loose_column = matches.columns;
            matches.is_padded = bare.size < value.size;
        }
    }
    free(scratch.bytes);
    return matches;
}

static struct cells cells_in(const struct syntax *syntax, bitsift_key row) {
    return cells_of(without_cr(row), syntax->delimiter, syntax->format == &csv_format);
}

static bitsift_key first_row(const struct syntax *syntax, struct text text) {
    const char *end = syntax->format->find_header_end(syntax, text);
    return span_between(text.start, end ? end : text.end - 1);
}

bool are_same_headers(const struct syntax *syntax, bitsift_key one, bitsift_key other) {
    if (are_same_bytes(one, other))
        return true;
    struct cells ours = cells_in(syntax, one), theirs = cells_in(syntax, other);
    while (ours.at && theirs.at) {
        struct cell a, b;
        if (!take_cell(&ours, &a) || !take_cell(&theirs, &b) || !are_same_bytes(a.text, b.text))
            return false;
    }
    return !ours.at && !theirs.at;
}

/* ---- Why a name is not there ---- */

/* The option that would make this row show the name, or NULL. */
static const char *option_to_find(bitsift_key row, bitsift_key name) {
    static const struct {
        char delimiter;
        const char *option;
    } ways[] = {{';', "-d ';'"}, {',', "-d ,"}, {'\t', "--format csv -d tab"}, {'|', "-d '|'"}};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (match_name(cells_of(without_cr(row), ways[i].delimiter, true), name).loose_count)
            return ways[i].option;
    return NULL;
}

/* Spreadsheets save titles, empty rows or "sep=;" above the header. Returns the line that has the
 * name, or 0. */
static uint64_t find_later_header(const struct syntax *syntax, struct text text, bitsift_key name) {
    enum { SEARCHED_LINES = 50 };
    for (uint64_t line = 1; line <= SEARCHED_LINES && text.start < text.end; line++) {
        bitsift_key row =
            span_between(text.start, find_byte(text.start, text.end, syntax->terminator));
        if (line > 1 &&
            (match_name(cells_in(syntax, row), name).loose_count || option_to_find(row, name)))
            return line;
        text.start = end_of(row) + 1;
    }
    return 0;
}

static void fail_to_find(const struct syntax *syntax, struct text text, bitsift_key name,
                         struct failure *failure) {
    enum { LISTED_BYTES = 500 };
    bitsift_key header = first_row(syntax, text);
    struct phrase quoted = quoted_phrase(name.data, name.size);
    const char *option = option_to_find(header, name);
    uint64_t line = find_later_header(syntax, text, name);
    if (option) {
        fail_at(failure, text.start,
                "the header has no column %s with this delimiter and quoting, but it has with %s",
                quoted.text, option);
        return;
    }
    if (line) {
        fail_at(failure, text.start,
                "the header must be the first line, but the column %s is named in line %llu; take "
                "off what stands above it, as with 'tail -n +%llu'",
                quoted.text, (unsigned long long)line, (unsigned long long)line);
        return;
    }
    char names[LISTED_BYTES + 2 * sizeof quoted.text] = "";
    struct cells cells = cells_in(syntax, header);
    struct cell cell;
    size_t size = 0;
    while (size < LISTED_BYTES && cells.at && take_cell(&cells, &cell))
        size += (size_t)snprintf(names + size, sizeof names - size, "%s%s", size ? ", " : "",
                                 quoted_phrase(cell.text.data, cell.text.size).text);
    fail_at(failure, text.start, "the header has no column %s; read as %s, it has %s%s",
            quoted.text, syntax->format->name, names, cells.at ? "..." : "");
}

bool find_named_columns(struct syntax *syntax, struct text text, struct failure *failure) {
    for (size_t i = 0; i < syntax->field_count && !has_failed(failure); i++) {
        struct field *field = &syntax->fields[i];
        if (!field->is_named)
            continue;
        char bytes[MAX_FIELD_NAME_BYTES];
        bitsift_key name = name_of_typed(field->typed, bytes);
        struct matches matches = match_name(cells_in(syntax, first_row(syntax, text)), name);
        uint64_t count = matches.exact_count ? matches.exact_count : matches.loose_count;
        field->column = matches.exact_count ? matches.exact_column : matches.loose_column;
        syntax->header_columns = matches.columns;
        syntax->has_padded_name |= !matches.exact_count && matches.is_padded;
        if (count == 0)
            fail_to_find(syntax, text, name, failure);
        else if (count > 1)
            fail_at(failure, text.start,
                    "the header has %s columns named %s; pick one by its number",
                    count_phrase(count).text, quoted_phrase(name.data, name.size).text);
    }
    return true;
}
