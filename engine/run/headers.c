#include "run/headers.h"

#include "common/memory.h"
#include "common/phrases.h"
#include "records/header.h"
#include "records/lines.h"
#include "records/sample.h"
#include "records/scan.h"

#include <stdio.h>

static bool prints_rows(const struct pass *pass) {
    return pass->printing == PRINT_SELECTED || pass->printing == PRINT_KEYLESS;
}

/* ---- A first row that may be a header ---- */

/* Whether the row would be missing from an output that it would head if it were a header. A table
 * of one column is as often a plain list, so that is doubted only if an earlier one began alike. */
static bool may_lose_header(const struct pass *pass, const struct batch *batch) {
    const struct table_form *table = &batch->chunk.syntax.table;
    const char *row = batch->chunk.text.start + table->title_size;
    if (table->first_row != FIRST_ROW_IS_DOUBTFUL || pass->printing != PRINT_SELECTED ||
        batch->records.count == 0 || batch->records.spans[0].data != row)
        return false;
    if (!pass->only_looks_up && pass->selected_answer == 1)
        return table->starts_as_earlier_table;
    bool is_printed = pass->only_looks_up && (batch->verdicts.count == 0 ||
                                              batch->verdicts.values[0] == pass->selected_answer);
    return !is_printed && table->width > 1;
}

static void fail_as_doubtful(struct batch *batch) {
    bitsift_key row = without_cr(batch->records.spans[0]);
    fail_at(&batch->position.failure, row.data,
            "%s could be a header, which is printed, or a row, which here is not; give --header or "
            "--no-header",
            quoted_phrase(row.data, row.size).text);
}

/* ---- Lists that go together ---- */

static char delimiter_of(const struct syntax *syntax) {
    bool has_cells = syntax->table.width > 1 && syntax->table.whole_key == KEY_OF_CELLS;
    return (char)(has_cells ? syntax->table.dialect.delimiter : 0);
}

static struct phrase form_phrase(const struct syntax *syntax) {
    struct phrase phrase = {"lines"};
    char delimiter = delimiter_of(syntax);
    if (syntax->format == &jsonl_format)
        snprintf(phrase.text, sizeof phrase.text, "JSON Lines");
    else if (syntax->table.width == 1)
        snprintf(phrase.text, sizeof phrase.text, "a table of one column");
    else if (delimiter)
        snprintf(phrase.text, sizeof phrase.text, "a table with %.8s between its columns",
                 delimiter == '\t' ? "tabs" : quoted_phrase(&delimiter, 1).text);
    return phrase;
}

static void compare_forms(const struct first_list *first, struct batch *batch) {
    const struct syntax *syntax = &batch->chunk.syntax;
    bool is_json = syntax->format == &jsonl_format;
    /* With one -f or -d for both, a short first row does not make another form. */
    bool may_be_short = (syntax->field_count || syntax->delimiter || syntax->framing) &&
                        !(first->delimiter && delimiter_of(syntax));
    if (is_json != first->is_json || (delimiter_of(syntax) != first->delimiter && !may_be_short))
        fail_at(&batch->position.failure, NULL,
                "%s is %s and the first file %s, so one output cannot hold both",
                batch->chunk.text.list_name, form_phrase(syntax).text, first->form.text);
}

/* The header without its titles, or a row that may be one. Its data is NULL if there is neither. */
static bitsift_key header_row(const struct batch *batch) {
    const struct table_form *table = &batch->chunk.syntax.table;
    const char *start = batch->chunk.text.start;
    if (!table->width)
        return batch->records.header.data ? without_cr(batch->records.header) : (bitsift_key){0};
    if (table->first_row == FIRST_ROW_IS_DATA || !table->first_row_end)
        return (bitsift_key){0};
    return without_cr(span_between(start + table->title_size, start + table->first_row_end - 1));
}

static bool has_same_names(const struct first_list *first, const struct batch *batch,
                           bitsift_key row) {
    struct buffer names = {0};
    append_names(&names, cells_of(row, batch->chunk.syntax.table.dialect));
    bool is_same = are_same_bytes((bitsift_key){names.bytes, names.size},
                                  (bitsift_key){first->names.bytes, first->names.size});
    release(names.bytes);
    return is_same;
}

/* Where lists go into one output, they must be alike. Otherwise only those need be whose columns
 * are picked by number under --header. */
static bool needs_same_header(const struct syntax *syntax, bool shares_output) {
    bool has_numbers = syntax->field_count == 0;
    for (size_t i = 0; i < syntax->field_count; i++)
        has_numbers |= !syntax->fields[i].is_named;
    return shares_output || (has_numbers && (syntax->has_header || has_named_field(syntax)));
}

/* Says whether the list's header is the run's first. */
static bool compare_headers(struct first_list *first, struct batch *batch, bool shares_output) {
    const struct syntax *syntax = &batch->chunk.syntax;
    bitsift_key row = header_row(batch);
    bool is_doubtful = syntax->table.first_row == FIRST_ROW_IS_DOUBTFUL;
    if (!row.data || (is_doubtful && first->has_come))
        return !first->has_come;
    bool is_same = first->has_header && has_same_names(first, batch, row);
    if (!is_same && (!first->has_header || first->is_header_doubtful)) {
        first->has_header = true;
        first->is_header_doubtful = is_doubtful;
        first->names.size = first->header.size = 0;
        append_names(&first->names, cells_of(row, syntax->table.dialect));
        append(&first->header, row.data, row.size);
        return true;
    }
    if (!is_same && needs_same_header(syntax, shares_output))
        fail_at(&batch->position.failure, row.data,
                "the header %s differs from the first file's, %s%s",
                quoted_phrase(row.data, row.size).text,
                quoted_phrase(first->header.bytes, first->header.size).text,
                syntax->table.is_header_guessed ? "; give --no-header if they are rows"
                : shares_output
                    ? ", so one output cannot hold both; dedup takes such files with --output-dir"
                    : "");
    return false;
}

/* ---- An output that an earlier run began ---- */

/* Looks for the table's names among the first rows of the text, as cut by that delimiter. */
static enum later_row find_names(const struct syntax *syntax, char delimiter, struct text text) {
    struct table_form table = syntax->table;
    struct sample *sample = resize(NULL, sizeof *sample);
    table.dialect = (struct dialect){delimiter, .has_quoting = syntax->framing != FRAMING_TSV};
    take_sample(syntax, table.dialect, text, sample);
    enum later_row found = LATER_ROW_IS_DATA;
    for (size_t i = 0; i < sample->count && found == LATER_ROW_IS_DATA; i++) {
        table.dialect.is_padded = sample->rows[i].is_padded;
        found = compare_with_header(&table, sample->rows[i].text);
    }
    release(sample);
    return found;
}

/* It is a failure if the table's rows would not fit under those names. */
static bool has_names_of_table(struct batch *batch, struct text text) {
    const struct syntax *syntax = &batch->chunk.syntax;
    enum later_row found = find_names(syntax, syntax->table.dialect.delimiter, text);
    for (const char *other = USUAL_DELIMITERS; *other && found == LATER_ROW_IS_DATA; other++)
        if (find_names(syntax, *other, text) != LATER_ROW_IS_DATA)
            found = LATER_ROW_IS_OTHER_HEADER;
    if (found == LATER_ROW_IS_OTHER_HEADER)
        fail_at(&batch->position.failure, NULL,
                "%s has its columns in another order than the output file, more or fewer of them, "
                "or another delimiter; send its rows to a file of their own",
                batch->chunk.text.list_name);
    return found != LATER_ROW_IS_DATA;
}

/* For lines under --header. */
static bool starts_with_heading(const struct batch *batch, struct text text) {
    const char *end = find_byte(text.start, text.end, batch->chunk.syntax.terminator);
    return end < text.end && are_same_bytes(without_cr(without_mark(span_between(text.start, end))),
                                            header_row(batch));
}

/* A run with a state or a seen list may go on with the output of an earlier one. */
static bool has_earlier_output(const struct pass *pass) {
    uint64_t size;
    return pass->begin && find_end_of_output(&pass->outputs->kept, &size) && size > 0;
}

static bool is_header_in_output(const struct pass *pass, struct batch *batch) {
    enum { START_BYTES = 128 << 10 };
    const struct syntax *syntax = &batch->chunk.syntax;
    if (!has_earlier_output(pass))
        return false;
    struct buffer start = start_of_extended_file(&pass->outputs->kept, START_BYTES);
    size_t size = measure_lines(syntax, start.bytes, start.size, &(struct search){0});
    struct text text = {start.bytes, start.bytes + size, NULL};
    bool is_there =
        syntax->table.width ? has_names_of_table(batch, text) : starts_with_heading(batch, text);
    release(start.bytes);
    return is_there;
}

void place_header(struct first_list *first, const struct pass *pass, struct batch *batch) {
    const struct syntax *syntax = &batch->chunk.syntax;
    struct position *position = &batch->position;
    bool shares_output = (!output_dir_of(pass) && prints_rows(pass)) || prints_dropped(pass);
    if (!first->has_come) {
        first->is_json = syntax->format == &jsonl_format;
        first->delimiter = delimiter_of(syntax);
        first->form = form_phrase(syntax);
    }
    bool is_first_header = compare_headers(first, batch, shares_output);
    if (shares_output)
        compare_forms(first, batch);
    if ((output_dir_of(pass) || !first->has_come) && may_lose_header(pass, batch))
        fail_as_doubtful(batch);
    bool has_header = batch->records.header.data && !has_failed(&position->failure);
    position->prints_header_as_dropped = has_header && is_first_header;
    position->prints_header =
        has_header && (is_first_header || output_dir_of(pass)) && !is_header_in_output(pass, batch);
    position->extends_file = batch->chunk.follows_mark && has_earlier_output(pass);
    first->has_come = true;
}
