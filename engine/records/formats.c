/* The formats, by their words and their files' names. */
#include "records/format.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *word;
    const char *suffixes[4];
} framings[] = {
    [FRAMING_NOT_GIVEN] = {"", {NULL}},
    [FRAMING_LINES] = {"lines", {NULL}},
    [FRAMING_CSV] = {"csv", {".csv"}},
    [FRAMING_TSV] = {"tsv", {".tsv", ".tab"}},
    /* Several public corpora name their JSON Lines *.json. */
    [FRAMING_JSONL] = {"jsonl", {".jsonl", ".ndjson", ".json"}},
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

bool is_told_table(const struct syntax *syntax) {
    enum framing framing = syntax->framing ? syntax->framing : syntax->framing_by_name;
    return syntax->delimiter || framing == FRAMING_CSV || framing == FRAMING_TSV;
}

void choose_format(struct syntax *syntax) {
    syntax->format = syntax->separator ? &values_format : &lines_format;
}

struct syntax syntax_for_name(struct syntax syntax, const char *path, size_t size) {
    for (unsigned framing = 0; framing_name(framing); framing++)
        for (const char *const *suffix = framings[framing].suffixes; *suffix; suffix++)
            if (size > strlen(*suffix) &&
                strncasecmp(path + size - strlen(*suffix), *suffix, strlen(*suffix)) == 0)
                syntax.framing_by_name = framing;
    return syntax;
}

bool settle_syntax(struct syntax *syntax, struct text text, struct failure *failure) {
    return !syntax->format->settle || syntax->format->settle(syntax, text, failure);
}

void find_records(const struct syntax *syntax, struct text text, bool starts_list,
                  struct records *records) {
    reset_records(records);
    records->syntax = syntax;
    if (text.start == text.end)
        return;
    if (starts_list && syntax->head_size) {
        records->header = (bitsift_key){text.start, syntax->head_size - 1};
        records->line_ends = count_byte(text.start, syntax->head_size, syntax->terminator);
        text.start += syntax->head_size;
    }
    syntax->format->split(syntax, text, records);
    count_keys(records);
}
