#include "records/shapes.h"

#include "common/phrases.h"
#include "records/dialect.h"

static bool has_usual_delimiter(bitsift_key line) {
    for (const char *delimiter = USUAL_DELIMITERS; *delimiter; delimiter++)
        if (memchr(line.data, *delimiter, line.size))
            return true;
    return false;
}

static struct shape shape_of(const struct syntax *syntax, struct text text, bitsift_key line,
                             bool is_json) {
    if (is_json)
        return (struct shape){.kind = syntax->is_parquet ? SHAPE_OF_PARQUET : SHAPE_OF_JSON,
                              .is_guessed = !syntax->field_count && !syntax->framing &&
                                            syntax->framing_by_name != FRAMING_JSONL};
    struct syntax table = *syntax;
    bool is_guessed = !syntax->table.width;
    if (is_guessed) {
        struct failure doubt = {0};
        settle_table(&table, text, &doubt);
        if (has_failed(&doubt) || (table.table.width == 1 && has_usual_delimiter(line)))
            return (struct shape){.kind = SHAPE_UNKNOWN};
    }
    return (struct shape){.kind = table.table.width ? SHAPE_OF_ROWS : SHAPE_UNKNOWN,
                          .is_guessed = is_guessed,
                          .starts_with_quote = *(const char *)line.data == '"',
                          .has_header = !is_guessed && table.table.first_row == FIRST_ROW_IS_HEADER,
                          .delimiter = table.table.dialect.delimiter,
                          .width = table.table.width,
                          .names = table.table.names};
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

/* A line such as "Lee, Ann" may equal a quoted cell. */
static bool may_be_cells_of(const struct shape *lines, const struct shape *table) {
    return lines->is_guessed && table->width == 1 && lines->kind == SHAPE_OF_ROWS;
}

/* -f finds no column in a plain input, though it does in a plain list of --seen. */
static const char *advice_for(const struct syntax *syntax, const struct shape *shape) {
    if (!syntax->is_seen_list && shape->width == 1 && !shape->has_header)
        return "use 'bitsift create -f FIELD' on that list and 'bitsift check -v' on this";
    return "name the field to compare with -f";
}

static void compare_records(const struct shape *seen, const struct shape *shape,
                            const struct syntax *syntax, const char *name,
                            struct failure *failure) {
    if (seen->is_guessed && shape->is_guessed)
        return;
    if (hides_a_table(seen, shape) || hides_a_table(shape, seen))
        fail_at(failure, NULL,
                "%s: of it and the list of --seen, one is read as a table and one as lines, so "
                "their rows would not match; give --format csv or tsv",
                name);
    else if (seen->width != shape->width && !may_be_cells_of(seen, shape) &&
             !may_be_cells_of(shape, seen))
        fail_at(failure, NULL,
                "%s: it has %s and the list of --seen has %s, so no whole row could match; %s, or "
                "give --format lines if each whole line is a key",
                name, shape_phrase(shape).text, shape_phrase(seen).text, advice_for(syntax, shape));
}

/* ---- Appending ---- */

/* Rows without a header may well differ in length. */
static bool fits_below(const struct shape *extended, const struct shape *shape) {
    if (extended->is_guessed && shape->is_guessed)
        return true;
    if (extended->kind != shape->kind || have_other_delimiters(extended, shape))
        return false;
    if (shape->has_header)
        return are_same_names(&extended->names, &shape->names);
    return !extended->has_header || extended->width == shape->width || shape->is_guessed;
}

void check_shape(struct seen_shapes *seen, const struct syntax *syntax, struct text text,
                 bitsift_key line, bool is_json, struct failure *failure) {
    if (!line.size || !(syntax->is_seen_list || seen->compared.kind || seen->extended.kind))
        return;
    struct shape shape = shape_of(syntax, text, line, is_json);
    if (!shape.kind)
        return;
    /* Similar texts match across columns, and the other key kinds have checks of their own. */
    if (!syntax->field_count && !syntax->skipping.texts &&
        syntax->skipping.kind == BITSIFT_KEYS_TEXT) {
        if (seen->compared.kind)
            compare_records(&seen->compared, &shape, syntax, text.list_name, failure);
        if (has_failed(failure))
            return;
        if (syntax->is_seen_list && (!seen->compared.kind || seen->compared.is_guessed))
            seen->compared = shape;
    }
    if (syntax->is_output)
        seen->extended = shape;
    else if (!syntax->is_seen_list && seen->extended.kind && !fits_below(&seen->extended, &shape))
        fail_at(failure, NULL,
                "%s has another header or format than the list of --seen that it would be appended "
                "to; send its records to a file of their own",
                text.list_name);
}
