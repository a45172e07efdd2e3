#include "records/shapes.h"

#include "common/memory.h"
#include "common/phrases.h"
#include "records/dialect.h"
#include "records/sample.h"

/* One or two URLs or names may well have a comma each. */
enum { ROWS_THAT_SHOW_COLUMNS = 3 };

static void measure_rows(const struct syntax *table, struct text text, struct shape *shape) {
    struct sample *sample = resize(NULL, sizeof *sample);
    text.start += table->table.title_size;
    take_sample(table, table->table.dialect, text, sample);
    shape->rows = sample->count;
    shape->least_width = shape->most_width = shape->width;
    for (size_t i = 0; i < sample->count; i++) {
        shape->least_width = smaller(shape->least_width, sample->rows[i].width);
        shape->most_width = larger(shape->most_width, sample->rows[i].width);
    }
    release(sample);
}

static struct shape shape_of(const struct syntax *syntax, struct text text, bitsift_key line,
                             bool is_json) {
    struct shape shape = {.list_name = text.list_name};
    if (is_json) {
        shape.kind = syntax->is_parquet ? SHAPE_OF_PARQUET : SHAPE_OF_JSON;
        shape.is_guessed =
            !syntax->field_count && !syntax->framing && syntax->framing_by_name != FRAMING_JSONL;
        return shape;
    }
    struct syntax table = *syntax;
    struct failure doubt = {0};
    shape.is_guessed = !syntax->table.width;
    if (shape.is_guessed)
        settle_table(&table, text, &doubt);
    const struct table_form *form = &table.table;
    if (has_failed(&doubt) || !form->width)
        return shape;
    shape.kind = SHAPE_OF_ROWS;
    shape.starts_with_quote = *(const char *)line.data == '"';
    shape.has_header = !shape.is_guessed && form->first_row == FIRST_ROW_IS_HEADER;
    shape.delimiter = form->dialect.delimiter;
    if (!shape.is_guessed && shape.delimiter == '\t' && !form->is_quoting_open)
        shape.quotes = form->dialect.has_quoting ? QUOTES_ENCLOSE : QUOTES_ARE_TEXT;
    shape.width = form->width;
    shape.names = form->names;
    measure_rows(&table, text, &shape);
    return shape;
}

static struct phrase shape_phrase(const struct shape *shape) {
    if (shape->kind == SHAPE_OF_ROWS)
        return counted(shape->width, "column");
    return shape->kind == SHAPE_OF_JSON ? (struct phrase){"JSON"} : (struct phrase){"Parquet"};
}

static bool have_other_delimiters(const struct shape *one, const struct shape *other) {
    return one->width > 1 && other->width > 1 && one->delimiter != other->delimiter;
}

/* ---- Whole records as keys ---- */

/* Plain lines keep their delimiters and their quotes, and a table's cells do not. */
static bool hides_a_table(const struct shape *lines, const struct shape *table) {
    return lines->is_guessed && lines->width == table->width &&
           (have_other_delimiters(lines, table) ||
            (lines->starts_with_quote && (table->width == 1 || !table->starts_with_quote)));
}

static bool is_wider(const struct shape *one, const struct shape *other) {
    /* A line such as "Lee, Ann" may equal a quoted cell. */
    if (one->is_guessed && other->width == 1)
        return false;
    /* In a table of one column a delimiter is text, so the same row has another key there. */
    if (one->has_header || (!other->is_guessed && other->width == 1))
        return one->width > other->width;
    return one->least_width > other->most_width && one->rows >= ROWS_THAT_SHOW_COLUMNS;
}

static bool have_other_fields(const struct shape *one, const struct shape *other) {
    if (one->kind == SHAPE_OF_ROWS && other->kind == SHAPE_OF_ROWS)
        return is_wider(one, other) || is_wider(other, one);
    return one->kind == SHAPE_OF_ROWS || other->kind == SHAPE_OF_ROWS;
}

/* -f finds no column in a plain input, though it does in a plain list of --seen. */
static const char *advice_for(const struct syntax *syntax, const struct shape *shape) {
    if (!syntax->is_seen_list && shape->width == 1 && !shape->has_header)
        return "use 'bitsift create -f FIELD' on the first and 'bitsift check -v' on the second";
    return "name the field to compare with -f";
}

static void compare_records(const struct shape *seen, const struct shape *shape,
                            const struct syntax *syntax, struct failure *failure) {
    if (seen->is_guessed && shape->is_guessed)
        return;
    if (hides_a_table(seen, shape) || hides_a_table(shape, seen))
        fail_at(failure, NULL,
                "of %s and %s, one is read as a table and one as lines, so their rows would not "
                "match; give --format csv or tsv",
                seen->list_name, shape->list_name);
    else if (have_other_fields(seen, shape))
        fail_at(failure, NULL,
                "%s is read as %s and %s as %s, so whole rows would not match; %s, or give "
                "--format lines if each whole line is a key",
                seen->list_name, shape_phrase(seen).text, shape->list_name,
                shape_phrase(shape).text, advice_for(syntax, shape));
}

/* ---- Appending ---- */

#define APPEND_ELSEWHERE "send its records to a file of their own"

/* Says why the records must not follow those of the list, or gives NULL. Rows without a header may
 * well differ in length. */
static const char *misfit_below(const struct shape *extended, const struct shape *shape) {
    if (extended->is_guessed && shape->is_guessed)
        return NULL;
    if (extended->kind != shape->kind)
        return "has another format; " APPEND_ELSEWHERE;
    if (have_other_delimiters(extended, shape))
        return "seems to have another delimiter; give -d if both have the same, "
               "or " APPEND_ELSEWHERE;
    if (extended->quotes == QUOTES_ARE_TEXT && shape->quotes == QUOTES_ENCLOSE)
        return "has quoted cells, which would not be known again where quotes are text; give "
               "--format tsv";
    if (shape->has_header && !are_same_names(&extended->names, &shape->names))
        return "has another header; give --no-header if that is a row, or " APPEND_ELSEWHERE;
    if (extended->has_header && !shape->is_guessed && have_other_fields(extended, shape))
        return "has another number of columns; " APPEND_ELSEWHERE;
    return NULL;
}

/* Plain lines go together whatever they look like, so nothing need be guessed about them then. */
static bool may_conflict(const struct shape *seen, bool is_plain) {
    return seen->kind && !(seen->is_guessed && is_plain);
}

void check_shape(struct seen_shapes *seen, const struct syntax *syntax, struct text text,
                 bitsift_key line, bool is_json, struct failure *failure) {
    bool is_plain = !is_json && !syntax->table.width;
    if (!line.size || !(syntax->is_seen_list || may_conflict(&seen->compared, is_plain) ||
                        may_conflict(&seen->extended, is_plain)))
        return;
    struct shape shape = shape_of(syntax, text, line, is_json);
    if (!shape.kind)
        return;
    /* Similar texts match across columns, and the other key kinds have checks of their own. */
    if (!syntax->field_count && !syntax->skipping.texts &&
        syntax->skipping.kind == BITSIFT_KEYS_TEXT) {
        if (seen->compared.kind)
            compare_records(&seen->compared, &shape, syntax, failure);
        if (has_failed(failure))
            return;
        if (syntax->is_seen_list && (!seen->compared.kind || seen->compared.is_guessed))
            seen->compared = shape;
    }
    if (syntax->is_output)
        seen->extended = shape;
    const char *misfit =
        syntax->is_seen_list || !seen->extended.kind ? NULL : misfit_below(&seen->extended, &shape);
    if (misfit)
        fail_at(failure, NULL, "%s cannot be appended to %s, as it %s", text.list_name,
                seen->extended.list_name, misfit);
}
