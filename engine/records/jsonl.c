/* JSON Lines: each line is one JSON value. The key is made of the values of some fields, or of the
 * whole value. */
#include "records/jsonl.h"

#include "common/phrases.h"
#include "records/json.h"
#include "records/lines.h"

static bool check_paths(struct syntax *syntax, struct text text, struct failure *failure) {
    (void)text;
    for (size_t i = 0; i < syntax->field_count; i++) {
        struct json_path path;
        bitsift_key typed = syntax->fields[i].typed;
        if (!parse_json_path(typed, &path))
            fail_at(failure, NULL, "--field (-f): %s has more than the limit of %d parts",
                    quoted_phrase(typed.data, typed.size).text, MAX_PATH_STEPS);
    }
    return true;
}

static void fail_as_malformed(const struct json_text *text, bitsift_key line,
                              struct failure *failure) {
    bitsift_key content = without_spaces(line);
    const char *first = content.data;
    bool is_spread_out = *first == '[' || (content.size == 1 && *first == '{');
    fail_at(
        failure, line.data, "%s is not valid JSON at byte %s: %s%s",
        quoted_phrase(line.data, line.size).text,
        count_phrase((uint64_t)(text->error_at - (const char *)line.data) + 1).text, text->error,
        is_spread_out ? "; JSON Lines has one object on each line, and 'jq -c' writes that" : "");
}

/* Other tools write a path as $.a.b, .a.b, /a/b or a[0]. */
static const char *advice_for_path(const struct syntax *syntax, bitsift_key typed) {
    if (strchr("$./", *(const char *)typed.data) || memchr(typed.data, '[', typed.size))
        return "; a path has no '$' or '.' before it and only dots inside, as in meta.links.0";
    return syntax->skips_invalid ? "" : "; check -f, or go on past such lines with --skip-invalid";
}

static void fail_as_missing(const struct syntax *syntax, size_t field, bitsift_key line,
                            struct failure *failure) {
    bitsift_key typed = syntax->fields[field].typed;
    struct phrase start = quoted_phrase(line.data, line.size);
    struct phrase name = quoted_phrase(typed.data, typed.size);
    if (*(const char *)without_spaces(line).data == '[')
        fail_at(failure, line.data,
                "%s is an array, and has no field %s; \"jq -c '.[]'\" puts each of its items on a "
                "line of its own",
                start.text, name.text);
    else
        fail_at(failure, line.data, "%s has no field %s%s", start.text, name.text,
                advice_for_path(syntax, typed));
}

/* False with a failure. */
static bool find_values(const struct syntax *syntax, struct json_finder *finder, bitsift_key line,
                        char *room, struct failure *failure) {
    if (!find_json_values(finder, line, room)) {
        fail_as_malformed(&finder->text, line, failure);
        return false;
    }
    for (size_t i = 0; i < syntax->field_count; i++) {
        if (!finder->values[i].text.data) {
            fail_as_missing(syntax, i, line, failure);
            return false;
        }
    }
    return true;
}

static bool is_container(struct json_value value) {
    return value.type == '{' || value.type == '[';
}

/* For null, NaN, and a string, an object or an array that has nothing in it. */
static bool is_empty(const struct syntax *syntax, struct json_value value) {
    if (value.type == '"')
        return (syntax->skipping.kind == BITSIFT_KEYS_TEXT ? value.text
                                                           : without_spaces(value.text))
                   .size == 0;
    if (is_container(value))
        return without_spaces(
                   span_between((const char *)value.text.data + 1, end_of(value.text) - 1))
                   .size == 0;
    return value.type == 'n' || value.type == 'N';
}

static bitsift_key compact_key(bitsift_key json, struct records *records) {
    extend_key(records, write_compact_json(json, room_in_key(records, json.size)));
    return finish_key(records);
}

/* Each of these three is false with a failure. It gives an empty key to a line that has none. */

static bool find_whole_key(const struct syntax *syntax, struct json_finder *finder,
                           bitsift_key line, struct records *records, bitsift_key *key) {
    if (!find_values(syntax, finder, line, room_in_key(records, line.size), &records->failure))
        return false;
    *key = compact_key(line, records);
    return true;
}

/* A string is unescaped straight into the key's place. */
static bool find_one_key(const struct syntax *syntax, struct json_finder *finder, bitsift_key line,
                         struct records *records, bitsift_key *key) {
    char *room = room_in_key(records, line.size);
    if (!find_values(syntax, finder, line, room, &records->failure))
        return false;
    extend_key(records, (size_t)(finder->unescaped - room));
    finish_key(records);
    struct json_value value = finder->values[0];
    if (is_empty(syntax, value)) {
        key->size = 0;
    } else if (!is_container(value)) {
        *key = value.text;
    } else if (syntax->skipping.texts == AS_PARAGRAPHS) {
        fail_at(&records->failure, line.data, "the field is %s, and --paragraphs needs a string",
                value.type == '[' ? "an array" : "an object");
        return false;
    } else {
        *key = compact_key(value.text, records);
    }
    return true;
}

static bool find_joined_key(const struct syntax *syntax, struct json_finder *finder,
                            bitsift_key line, struct records *records, bitsift_key *key) {
    /* For the strings, and for one container at a time. */
    reserve(&records->scratch, 2 * line.size);
    if (!find_values(syntax, finder, line, records->scratch.bytes, &records->failure))
        return false;
    bool has_value = false;
    for (size_t i = 0; i < syntax->field_count; i++) {
        bitsift_key part = finder->values[i].text;
        has_value |= !is_empty(syntax, finder->values[i]);
        if (finder->values[i].type == 'n' || finder->values[i].type == 'N')
            part.size = 0;
        if (is_container(finder->values[i]))
            part = (bitsift_key){finder->unescaped, write_compact_json(part, finder->unescaped)};
        add_field_to_key(records, part, i == 0);
    }
    *key = finish_key(records);
    key->size = has_value ? key->size : 0;
    return true;
}

static bool find_key(const struct syntax *syntax, struct json_finder *finder, bitsift_key line,
                     struct records *records, bitsift_key *key) {
    if (syntax->field_count == 0)
        return find_whole_key(syntax, finder, line, records, key);
    if (syntax->field_count == 1)
        return find_one_key(syntax, finder, line, records, key);
    return find_joined_key(syntax, finder, line, records, key);
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    struct json_finder finder;
    finder.path_count = syntax->field_count;
    finder.shape.slot_count = 0;
    for (size_t i = 0; i < syntax->field_count; i++)
        parse_json_path(syntax->fields[i].typed, &finder.paths[i]);
    records->scratch.size = 0;
    split_lines(syntax, text, records);
    for (size_t i = 0, count = begin_keeping(records); i < count; i++) {
        bitsift_key line = records->spans[i];
        prefetch_after(line.data);
        bool is_blank = false;
        if (*(const char *)line.data != '{') {
            line = tidies_records(syntax) ? without_mark(line) : line;
            is_blank = without_spaces(line).size == 0;
        }
        if (is_blank && !syntax->skipping.keeps_blank_lines)
            continue;
        bitsift_key key = {0};
        if (!is_blank && !find_key(syntax, &finder, line, records, &key)) {
            if (!pass_over_invalid(records, line, syntax->skips_invalid))
                break;
        } else if (key.size) {
            keep_record(records, line, key);
            if (syntax->skipping.texts == AS_PARAGRAPHS) /* for find_escaped */
                append(&records->scratch, &finder.values[0].start, sizeof(const char *));
        } else {
            set_aside_as_keyless(records, line);
        }
    }
}

bool has_json_fields(const struct syntax *syntax, struct text text) {
    struct syntax lenient = *syntax;
    struct records records = {0};
    lenient.skips_invalid = true;
    reset_records(&records);
    records.syntax = &lenient;
    check_paths(&lenient, text, &records.failure);
    if (!has_failed(&records.failure))
        split(&lenient, text, &records);
    bool has_fields = records.count > 0;
    for (size_t i = 0; i < records.aside_count; i++)
        has_fields |= records.asides[i].kind == ASIDE_KEYLESS;
    free_records(&records);
    return has_fields;
}

static const char *find_escaped(const struct records *records, size_t index) {
    return ((const char *const *)records->scratch.bytes)[index] + 1;
}

const struct record_format jsonl_format = {
    .name = "JSON Lines",
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .settle = check_paths,
    .split = split,
    .find_escaped = find_escaped,
    .skip_escaped = skip_in_json_string,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
