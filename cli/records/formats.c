/* Which format a list has. */
#include "records/format.h"

#include "common/paths.h"
#include "records/comments.h"
#include "records/doubts.h"
#include "records/lines.h"
#include "records/rules.h"

#include <string.h>

static const struct {
    const char *word;
    const struct record_format *format;
    const char *suffixes[4];
} framings[] = {
    [FRAMING_NOT_GIVEN] = {"", NULL, {NULL}},
    [FRAMING_LINES] = {"lines", &lines_format, {NULL}},
    [FRAMING_CSV] = {"csv", &csv_format, {".csv", ".CSV"}},
    [FRAMING_TSV] = {"tsv", &tsv_format, {".tsv", ".tab"}},
    /* Several public corpora name their JSON Lines *.json. */
    [FRAMING_JSONL] = {"jsonl", &jsonl_format, {".jsonl", ".ndjson", ".json"}},
};

const char *framing_name(unsigned framing) {
    return framing < sizeof framings / sizeof *framings ? framings[framing].word : NULL;
}

bool has_named_field(const struct syntax *syntax) {
    for (size_t i = 0; i < syntax->field_count; i++)
        if (syntax->fields[i].is_named)
            return true;
    return false;
}

static void take_format(struct syntax *syntax, const struct record_format *format) {
    syntax->format = format;
    syntax->is_format_open = false;
    if (!syntax->delimiter)
        syntax->delimiter = format->delimiter;
    if (format->delimiter && has_named_field(syntax))
        syntax->has_header = true;
}

void choose_format(struct syntax *syntax) {
    if (syntax->separator) {
        take_format(syntax, &values_format);
    } else if (syntax->framing) {
        take_format(syntax, framings[syntax->framing].format);
    } else if (syntax->delimiter) {
        take_format(syntax, syntax->delimiter == '\t' ? &tsv_format : &csv_format);
    } else if (has_named_field(syntax)) {
        syntax->format = &lines_format;
        syntax->is_format_open = true;
    } else {
        take_format(syntax, syntax->field_count ? &tsv_format : &lines_format);
    }
}

static const struct record_format *format_by_suffix(const char *path, size_t size) {
    for (unsigned framing = 0; framing_name(framing); framing++)
        for (const char *const *suffix = framings[framing].suffixes; *suffix; suffix++)
            if (has_suffix(path, size, *suffix))
                return framings[framing].format;
    return NULL;
}

struct syntax syntax_for_name(struct syntax syntax, const char *path, size_t size) {
    const struct record_format *format = format_by_suffix(path, size);
    if (syntax.format == &lines_format && !syntax.is_format_open &&
        is_blocklist_kind(syntax.skipping.kind))
        syntax.format = &rules_format;
    syntax.is_named_as_csv = format == &csv_format;
    if (format && syntax.is_format_open)
        take_format(&syntax, format);
    return syntax;
}

/* A wrong choice cannot pass in silence, as the field's name would then not be found. */
void choose_format_by_text(struct syntax *syntax, struct text text) {
    bitsift_key content = without_spaces(span_between(text.start, text.end));
    const char *first = content.data;
    if (content.size && (*first == '{' || *first == '['))
        take_format(syntax, &jsonl_format);
    else if (memchr(text.start, '\t', (size_t)(find_line_end(syntax, text) - text.start)))
        take_format(syntax, &tsv_format);
    else
        take_format(syntax, &csv_format);
}

bool settle_syntax(struct syntax *syntax, struct text text, struct failure *failure) {
    return !syntax->format->settle || syntax->format->settle(syntax, text, failure);
}

void find_records(const struct syntax *syntax, struct text text, bool starts_list,
                  struct records *records) {
    reset_records(records);
    if (text.start == text.end)
        return;
    struct text body = text;
    if (syntax->has_header && starts_list) {
        const char *end = syntax->format->find_header_end(syntax, text);
        records->header = span_between(text.start, end);
        records->line_ends = count_byte(text.start, records->header.size + 1, syntax->terminator);
        body.start = end + 1;
    }
    syntax->format->split(syntax, body, records);
    look_for_doubts(syntax, text, starts_list, records);
}
