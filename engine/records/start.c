#include "records/start.h"

#include "common/phrases.h"
#include "records/comments.h"
#include "records/dialect.h"
#include "records/header.h"
#include "records/jsonl.h"
#include "records/lines.h"
#include "records/rules.h"
#include "records/scan.h"

#include <ctype.h>
#include <stdio.h>

/* ---- What the list looks like ---- */

static bitsift_key first_line(const struct syntax *syntax, struct text text) {
    bitsift_key content = without_spaces(span_between(text.start, text.end));
    return span_between(content.data, find_byte(content.data, end_of(content), syntax->terminator));
}

/* A title such as "[Report]" is no JSON, and nor is a row whose first cell is. */
static bool is_json(const struct syntax *syntax, struct text text) {
    if (syntax->framing || is_told_table(syntax))
        return syntax->framing == FRAMING_JSONL;
    bitsift_key line = first_line(syntax, text);
    if (syntax->field_count && !has_named_field(syntax) && memchr(line.data, '\t', line.size))
        return false;
    if (syntax->framing_by_name == FRAMING_JSONL || line.size == 0)
        return syntax->framing_by_name == FRAMING_JSONL;
    char opener = *(const char *)line.data;
    bitsift_key rest = without_spaces(span_between((const char *)line.data + 1, end_of(line)));
    char next = (char)(rest.size ? *(const char *)rest.data : '"');
    return (opener == '{' && (next == '"' || next == '}')) ||
           (opener == '[' && syntax->field_count && !isalpha((unsigned char)next));
}

static bool has_records_of_its_own(const struct syntax *syntax) {
    return !syntax->separator && !syntax->is_typed && syntax->framing != FRAMING_LINES;
}

/* A table of one column gives the keys that its lines would. */
static bool has_had_columns(const struct history *history) {
    return history->is_known && (history->field_count || history->width != 1);
}

bool may_be_table(const struct syntax *syntax, const struct history *history, struct text text) {
    return has_records_of_its_own(syntax) && !is_json(syntax, text) &&
           (is_told_table(syntax) || syntax->field_count || syntax->has_header ||
            has_had_columns(history));
}

/* ---- With fields ---- */

static void settle_fields(struct syntax *syntax, struct text text, struct failure *failure) {
    if (is_json(syntax, text))
        syntax->format = &jsonl_format;
    else
        settle_table(syntax, text, failure);
}

/* Where a column of the history's table stands in this one, or 0 if their headers do not tell. */
static uint64_t place_of_old_column(const struct table_form *table, const struct history *history,
                                    uint64_t column) {
    if (history->first_row != FIRST_ROW_IS_HEADER || table->first_row == FIRST_ROW_IS_DATA)
        return 0;
    return follow_column(&history->names, column, &table->names);
}

/* A column that was picked by its number may have moved since. Says whether all were found. */
static bool follow_numbered_fields(struct syntax *trial, const struct history *history) {
    bool has_all = true;
    for (struct field *field = trial->fields; field < trial->fields + trial->field_count; field++) {
        if (field->is_named)
            continue;
        uint64_t column = place_of_old_column(&trial->table, history, field->column);
        field->column = column ? column : field->column;
        has_all &= column > 0;
    }
    return has_all;
}

static bool has_moved_columns(const struct table_form *table, const struct history *history) {
    for (uint64_t old = 1; old <= history->width && old <= sizeof history->names.text; old++) {
        uint64_t column = place_of_old_column(table, history, old);
        if (column && column != old)
            return true;
    }
    return false;
}

/* Settles a copy of the syntax with the history's fields, and says whether the list has those. */
static bool has_old_fields(struct syntax *trial, const struct history *history, struct text text) {
    struct failure failure = {0};
    trial->field_count = history->field_count;
    memcpy(trial->fields, history->fields, sizeof trial->fields);
    settle_fields(trial, text, &failure);
    if (trial->format == &jsonl_format)
        return has_named_field(trial) && has_json_fields(trial, text);
    return !has_failed(&failure) &&
           (follow_numbered_fields(trial, history) || has_named_field(trial) ||
            trial->table.width == history->width);
}

static bool is_same_field(const struct syntax *syntax, const struct field *one,
                          const struct field *other) {
    return syntax->format == &jsonl_format ? are_same_bytes(one->typed, other->typed)
                                           : one->column == other->column;
}

static bool has_fields_of(const struct syntax *syntax, const struct syntax *other) {
    for (size_t i = 0; i < other->field_count; i++) {
        size_t match = 0;
        while (match < syntax->field_count &&
               !is_same_field(syntax, &syntax->fields[match], &other->fields[i]))
            match++;
        if (match == syntax->field_count)
            return false;
    }
    return true;
}

static bool picks_whole_rows(const struct syntax *syntax, const struct history *history) {
    for (size_t i = 0; i < syntax->field_count; i++) {
        uint64_t moved = place_of_old_column(&syntax->table, history, i + 1);
        if (syntax->fields[i].column != (moved ? moved : i + 1))
            return false;
    }
    return syntax->field_count == syntax->table.width;
}

static void fail_with_history(const struct history *history, struct text text, const char *rest,
                              struct failure *failure) {
    struct buffer fields = typed_fields(history);
    fail_at(failure, NULL, "%s: the set's keys were made %s%s, %s", text.list_name,
            fields.size ? "with -f " : "from whole records",
            fields.size ? quoted_phrase(fields.bytes, fields.size).text : "", rest);
    release(fields.bytes);
}

static bool picks_as_before(const struct syntax *syntax, const struct history *history) {
    bool is_same = syntax->field_count == history->field_count;
    for (size_t i = 0; is_same && i < syntax->field_count; i++)
        is_same = are_same_bytes(syntax->fields[i].typed, history->fields[i].typed);
    return is_same;
}

/* Other fields than the state's would make every record new. But where the list lacks those, the
 * same thing may go by another name. */
static void settle_given_fields(struct syntax *syntax, const struct history *history,
                                struct text text, struct failure *failure) {
    struct syntax trial = *syntax;
    settle_fields(syntax, text, failure);
    if (has_failed(failure) || history->use != USE_TO_DEDUP || !history->is_known ||
        !history->has_keys)
        return;
    bool agrees;
    if (history->field_count == 0) {
        agrees = picks_whole_rows(syntax, history) || (syntax->table.width != history->width);
    } else if (has_old_fields(&trial, history, text)) {
        agrees = has_fields_of(syntax, &trial) && has_fields_of(&trial, syntax);
        if (agrees)
            *syntax = trial;
    } else {
        agrees = syntax->field_count == history->field_count;
    }
    if (!agrees)
        fail_with_history(
            history, text,
            picks_as_before(syntax, history)
                ? "but here the columns have another order; pick them by name"
                : "so this -f would make every record new; leave it out, or use another state",
            failure);
}

/* ---- Without fields ---- */

static bool takes_old_fields(struct syntax *syntax, const struct history *history,
                             struct text text) {
    struct syntax trial = *syntax;
    /* A program that asks for an answer to each line sends bare keys. */
    bool may_be_keys = !is_told_table(syntax) && !syntax->framing && !syntax->framing_by_name;
    if (!history->field_count || (syntax->has_no_header && history->fields[0].is_named) ||
        (may_be_keys && syntax->skipping.keeps_blank_lines) ||
        !has_old_fields(&trial, history, text))
        return false;
    /* So may bare keys look like a table: of one column, or of the fields with tabs between. */
    if (may_be_keys && trial.table.width &&
        (trial.table.width == 1 ||
         (!has_named_field(&trial) && trial.table.width == history->field_count &&
          trial.table.dialect.delimiter == '\t')))
        return false;
    *syntax = trial;
    return true;
}

static bool has_one_column(const struct syntax *syntax) {
    return syntax->table.width < 2;
}

/* Blocklists come under any name, and their rules can have tabs and commas. */
static bool is_read_as_lines(const struct syntax *table, struct text text) {
    bitsift_key_kind kind = table->skipping.kind;
    if (table->delimiter || table->framing || kind == BITSIFT_KEYS_TEXT || kind == BITSIFT_KEYS_URL)
        return false;
    return !has_one_column(table) ||
           (is_blocklist_kind(kind) && !memchr(text.start, '"', size_of_text(text)));
}

/* Bare keys may hold delimiters too, but have no header above those. */
static bool shows_a_table(const struct syntax *table, struct text text) {
    text.start += table->head_size;
    return table->table.first_row == FIRST_ROW_IS_HEADER &&
           memchr(text.start, table->table.dialect.delimiter, size_of_text(text));
}

static void settle_whole_rows(struct syntax *syntax, const struct history *history,
                              struct text text, struct failure *failure) {
    struct syntax table = *syntax;
    struct failure doubt = {0};
    settle_table(&table, text, &doubt);
    bool is_like_earlier =
        history->is_known && !history->field_count && table.table.width == history->width;
    bool lacks_old_fields =
        history->field_count && history->has_keys && shows_a_table(&table, text);
    if (!is_told_table(syntax) &&
        (has_one_column(&table) || !(syntax->has_header || is_like_earlier || lacks_old_fields)))
        return;
    if (is_read_as_lines(&table, text)) {
        syntax->head_size = table.head_size;
        return;
    }
    *syntax = table;
    if (has_failed(&doubt))
        *failure = doubt;
    else if (has_one_column(syntax))
        return;
    else if (history->field_count && history->has_keys)
        fail_with_history(history, text, "which this table lacks; give its own with -f", failure);
    else if (is_like_earlier && history->has_keys && has_moved_columns(&syntax->table, history))
        fail_with_history(history, text,
                          "with the columns in another order; give them in that order with -f",
                          failure);
    else if (syntax->skipping.kind != BITSIFT_KEYS_TEXT)
        fail_at(failure, NULL,
                "%s: the table has %s columns, and a key of the kind %s is only one; pick it with "
                "-f, or give --format lines",
                text.list_name, count_phrase(syntax->table.width).text,
                bitsift_key_kind_name(syntax->skipping.kind));
    else if (history->has_keys && !history->is_known && !syntax->framing && !syntax->delimiter)
        syntax->table.whole_key = KEY_OF_TEXT;
}

/* Any text is a valid URL, so this slip would show in no other way. */
static bool has_url_in_later_column(bitsift_key line) {
    const char *start = line.data, *scheme = memmem(start, line.size, "://", 3);
    while (scheme && scheme > start && isalpha((unsigned char)scheme[-1]))
        scheme--;
    return scheme && scheme > start && strchr(",;\t\"", scheme[-1]) &&
           !memchr(start, '/', (size_t)(scheme - start));
}

static void settle_whole_records(struct syntax *syntax, const struct history *history,
                                 struct text text, struct failure *failure) {
    if (may_be_table(syntax, history, text))
        settle_whole_rows(syntax, history, text, failure);
    else if (syntax->framing == FRAMING_JSONL)
        syntax->format = &jsonl_format;
    if (syntax->table.width || has_failed(failure) || !has_records_of_its_own(syntax))
        return;
    if (history->field_count && history->has_keys && is_json(syntax, text))
        fail_with_history(history, text,
                          "which these records lack; give their own with -f, or --format lines if "
                          "each line is a key",
                          failure);
    else if (syntax->skipping.kind == BITSIFT_KEYS_URL && !syntax->skipping.keeps_blank_lines &&
             has_url_in_later_column(first_line(syntax, text)))
        fail_at(failure, text.start,
                "the URL is only a part of the line; pick its column or field with -f, or give "
                "--format lines");
}

/* ---- Bare keys in place of a field ---- */

/* A number would also pick a part of each key that has a comma. Whole records that are appended to
 * bare keys would not be known again. */
static bool may_have_bare_keys(const struct syntax *syntax, struct text text) {
    return syntax->is_seen_list && !syntax->is_output && syntax->field_count == 1 &&
           has_named_field(syntax) && !is_json(syntax, text);
}

/* Whether the list has one column, which is not the field. A first line with a space may be a row
 * whose delimiter was not given, and quotes outside a table may be CSV's, JSON's or the key's. */
static bool has_bare_keys(const struct syntax *syntax, struct text text) {
    bitsift_key line = first_line(syntax, text);
    if (memchr(line.data, ' ', line.size) ||
        (!is_told_table(syntax) && memchr(line.data, '"', line.size)))
        return false;
    struct syntax with_field = *syntax, without = *syntax;
    struct failure failure = {0}, doubt = {0};
    settle_table(&with_field, text, &failure);
    without.field_count = 0;
    settle_table(&without, text, &doubt);
    return has_one_column(&without) && has_failed(&failure);
}

static void settle_field_or_bare_keys(struct syntax *syntax, const struct history *history,
                                      struct text text, struct failure *failure) {
    if (has_bare_keys(syntax, text)) {
        syntax->field_count = 0;
        syntax->has_no_header = !syntax->has_header;
        settle_whole_records(syntax, history, text, failure);
        return;
    }
    settle_given_fields(syntax, history, text, failure);
    size_t size = has_failed(failure) ? strlen(failure->message) : 0;
    if (size)
        snprintf(failure->message + size, sizeof failure->message - size,
                 "; make a set of it with 'bitsift create', with its own -f unless its lines are "
                 "the keys, and give 'bitsift check -v' this -f");
}

/* ---- The first row ---- */

/* Tables that are compared with each other mostly have one header, or none has any. */
static void recall_first_row(struct syntax *syntax, const struct history *history) {
    struct table_form *table = &syntax->table;
    if (table->first_row != FIRST_ROW_IS_DOUBTFUL)
        return;
    table->starts_as_earlier_table =
        history->is_known && are_same_names(&table->names, &history->names);
    bool is_alike = history->is_known && (history->use == USE_TO_DEDUP || !syntax->field_count);
    if (table->starts_as_earlier_table && history->first_row == FIRST_ROW_IS_HEADER)
        take_first_row_as_header(syntax);
    else if (!syntax->framing_by_name ||
             (table->starts_as_earlier_table ? history->first_row == FIRST_ROW_IS_DATA : is_alike))
        table->first_row = FIRST_ROW_IS_DATA;
}

static bool begins_history(const struct syntax *syntax, const struct history *history,
                           struct text text) {
    if (history->use == USE_TO_LOOK_UP || !has_records_of_its_own(syntax))
        return false;
    if (syntax->field_count)
        return !has_had_columns(history) || !history->has_keys;
    return !history->has_keys && (syntax->table.width || is_json(syntax, text));
}

/* ---- Texts ---- */

static void check_texts(const struct syntax *syntax, struct text text, struct failure *failure) {
    bool is_table = syntax->table.width > 0, is_read_as_json = syntax->format == &jsonl_format;
    if (!is_table && !is_read_as_json && has_records_of_its_own(syntax) && is_json(syntax, text))
        fail_at(failure, NULL,
                "%s: the words of JSON are not those of its text; pick the field with -f, or give "
                "--format lines if each line is a text",
                text.list_name);
    else if (syntax->skipping.texts != AS_PARAGRAPHS)
        return;
    else if (syntax->field_count > 1 ||
             (!syntax->field_count && (is_read_as_json || !has_one_column(syntax))))
        fail_at(failure, NULL, "%s: --paragraphs works on one field; pick it with -f",
                text.list_name);
    else if (is_table && syntax->terminator != '\n')
        fail_at(failure, NULL,
                "%s: --paragraphs cannot be used with -z on a table, where a cut could leave a "
                "stray quote",
                text.list_name);
}

void settle_start(struct syntax *syntax, struct history *history, struct text text,
                  struct failure *failure) {
    if (syntax->has_no_header && has_named_field(syntax))
        fail_at(failure, NULL,
                "--no-header leaves no names for -f to find; give it the column's number");
    else if (may_have_bare_keys(syntax, text))
        settle_field_or_bare_keys(syntax, history, text, failure);
    else if (syntax->field_count)
        settle_given_fields(syntax, history, text, failure);
    else if (!has_records_of_its_own(syntax) || !takes_old_fields(syntax, history, text))
        settle_whole_records(syntax, history, text, failure);
    if (!has_failed(failure) && syntax->is_parquet && !syntax->field_count &&
        (syntax->skipping.texts || syntax->skipping.kind != BITSIFT_KEYS_TEXT))
        fail_at(failure, NULL, "%s: a whole row is no such key; pick its column with -f",
                text.list_name);
    if (!has_failed(failure) && syntax->skipping.texts)
        check_texts(syntax, text, failure);
    if (has_failed(failure))
        return;
    if (syntax->table.width)
        recall_first_row(syntax, history);
    else if (syntax->has_header && !syntax->head_size)
        syntax->head_size = (size_t)(find_line_end(syntax, text) + 1 - text.start);
    if (syntax->format == &lines_format && !syntax->is_typed &&
        is_blocklist_kind(syntax->skipping.kind))
        syntax->format = &rules_format;

    /* Where the set's keys are fields, a list without those has bare keys. */
    if (has_records_of_its_own(syntax) &&
        (syntax->field_count || !history->field_count || syntax->is_output))
        check_shape(&history->seen, syntax, text, first_line(syntax, text), is_json(syntax, text),
                    failure);
    if (has_failed(failure))
        return;

    syntax->begins_history = begins_history(syntax, history, text);
    if (syntax->begins_history)
        learn_history(history, syntax);
    history->has_keys |= history->use != USE_TO_LOOK_UP;
}
