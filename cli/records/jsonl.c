/* JSON Lines: each line is one JSON value. The key is made of the values of some fields, or of the
 * whole value. */
#include "common/phrases.h"
#include "records/json.h"
#include "records/lines.h"

#include <string.h>

struct finder {
    const struct syntax *syntax;
    struct json_path paths[MAX_FIELDS];
    struct json_value values[MAX_FIELDS];
};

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

static void fail_as_malformed(bitsift_key line, struct json_error error, struct failure *failure) {
    bitsift_key content = without_spaces(line);
    const char *first = content.data;
    bool is_spread_out = *first == '[' || (content.size == 1 && *first == '{');
    fail_at(failure, line.data, "%s is not valid JSON at byte %s: %s%s",
            quoted_phrase(line.data, line.size).text,
            count_phrase((uint64_t)(error.at - (const char *)line.data) + 1).text, error.reason,
            is_spread_out ? "; JSON Lines has one object on each line, and 'jq -c' writes that"
                          : "");
}

static bool is_null(struct json_value value) {
    return *(const char *)value.text.data == 'n';
}

/* False with a failure. */
static bool find_values(struct finder *finder, bitsift_key line, struct failure *failure) {
    const struct syntax *syntax = finder->syntax;
    struct json_error error =
        find_json_values(line, finder->paths, syntax->field_count, finder->values);
    if (error.reason) {
        fail_as_malformed(line, error, failure);
        return false;
    }
    for (size_t i = 0; i < syntax->field_count; i++) {
        struct json_value value = finder->values[i];
        if (value.text.data && !is_null(value))
            continue;
        struct phrase start = quoted_phrase(line.data, line.size);
        struct phrase name =
            quoted_phrase(syntax->fields[i].typed.data, syntax->fields[i].typed.size);
        if (value.text.data)
            fail_at(failure, line.data, "%s has null for the field %s", start.text, name.text);
        else if (*(const char *)without_spaces(line).data == '[')
            fail_at(failure, line.data,
                    "%s is an array, and has no field %s; 'jq -c .[]' puts each of its items on a "
                    "line of its own",
                    start.text, name.text);
        else
            fail_at(failure, line.data, "%s has no field %s", start.text, name.text);
        return false;
    }
    return true;
}

static bitsift_key key_of_value(struct json_value value, struct records *records) {
    bitsift_key key;
    if (is_plain_json_value(value, &key))
        return key;
    extend_key(records, write_json_value(value.text, room_in_key(records, value.text.size)));
    return finish_key(records);
}

static bitsift_key key_of_values(const struct json_value *values, size_t count,
                                 struct records *records) {
    struct buffer *scratch = &records->scratch;
    for (size_t i = 0; i < count; i++) {
        bitsift_key part;
        if (!is_plain_json_value(values[i], &part)) {
            reserve(scratch, values[i].text.size);
            part = (bitsift_key){scratch->bytes, write_json_value(values[i].text, scratch->bytes)};
        }
        add_field_to_key(records, part, i == 0);
    }
    return finish_key(records);
}

static bitsift_key key_of_line(const struct finder *finder, bitsift_key line,
                               struct records *records) {
    size_t count = finder->syntax->field_count;
    if (count == 0)
        return key_of_value((struct json_value){without_spaces(line), .has_escapes = true},
                            records);
    if (count == 1)
        return key_of_value(finder->values[0], records);
    return key_of_values(finder->values, count, records);
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    struct finder finder;
    finder.syntax = syntax;
    for (size_t i = 0; i < syntax->field_count; i++)
        parse_json_path(syntax->fields[i].typed, &finder.paths[i]);
    split_lines(syntax, text, records);
    for (size_t i = 0, count = begin_keeping(records); i < count; i++) {
        bitsift_key line = records->spans[i];
        bool is_blank = *(const unsigned char *)line.data <= ' ' && without_spaces(line).size == 0;
        if (is_blank && syntax->skipping.keeps_blank_lines)
            keep_record(records, line, line);
        if (is_blank)
            continue;
        if (find_values(&finder, line, &records->failure))
            keep_record(records, line, key_of_line(&finder, line, records));
        else if (!pass_over_invalid(records, line, syntax->skips_invalid))
            break;
    }
}

const struct record_format jsonl_format = {
    .name = "JSON Lines",
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .settle = check_paths,
    .find_header_end = find_line_end,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
