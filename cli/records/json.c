/* A recursive descent that builds nothing. Each call is told which paths lead into its value, as a
 * mask. That is empty for most values, and then no name is compared.
 *
 * Most of a text is inside strings, which are searched sixteen bytes at a time. A mapped text can
 * change while it is read, so every loop tests for the end, and none relies on an earlier pass. */
#include "records/json.h"

#include "records/scan.h"

#include <ctype.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

bool parse_json_path(bitsift_key typed, struct json_path *path) {
    char *out = path->names;
    for (path->step_count = 0; typed.data; path->step_count++) {
        if (path->step_count == MAX_PATH_STEPS)
            return false;
        struct json_step *step = &path->steps[path->step_count];
        step->name = name_of_typed(take_typed_part(&typed, '.'), out);
        step->index = step->name.size && step->name.size < 10 ? 0 : SIZE_MAX;
        for (size_t i = 0; i < step->name.size && step->index != SIZE_MAX; i++)
            step->index = isdigit((unsigned char)out[i]) ? step->index * 10 + (size_t)(out[i] - '0')
                                                         : SIZE_MAX;
        out += step->name.size;
    }
    return true;
}

ALWAYS_INLINE bool is_json_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* ---- Strings ---- */

/* Of the four digits at `at`, or -1. */
static int32_t hex_value(const char *at) {
    int32_t value = 0;
    for (int i = 0; i < 4; i++) {
        unsigned digit = (unsigned char)at[i] - (unsigned)'0';
        unsigned letter = ((unsigned char)at[i] | 0x20U) - 'a';
        if (digit > 9 && letter > 5)
            return -1;
        value = value * 16 + (int32_t)(digit <= 9 ? digit : letter + 10);
    }
    return value;
}

/* What each escape of one letter stands for. */
static const char escaped[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                  ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

/* Half of a surrogate pair is written as if it were a character, so that it stays distinct. */
static char *write_utf8(char *out, uint32_t code) {
    static const uint8_t first_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(first_bits[length] | code);
    return out + length;
}

/* Reads the escape at `*at`, and moves on past it. */
ALWAYS_INLINE uint32_t read_escape(const char **at, const char *end) {
    const char *escape = *at;
    if (escape[1] != 'u') {
        *at += 2;
        return (uint32_t)escaped[(unsigned char)escape[1]];
    }
    *at += 6;
    uint32_t code = (uint32_t)hex_value(escape + 2) & 0xffff;
    if (code < 0xd800 || code >= 0xdc00 || end - *at < 6 || escape[6] != '\\' || escape[7] != 'u')
        return code;
    int32_t low = hex_value(escape + 8);
    if (low < 0xdc00 || low >= 0xe000)
        return code;
    *at += 6;
    return 0x10000 + ((code - 0xd800) << 10) + (uint32_t)(low - 0xdc00);
}

/* Copies a string from just inside its quotes, and moves `*from` to the closing one. */
ALWAYS_INLINE char *write_string(const char **from, const char *end, bool keeps_quoting,
                                 char *out) {
    const char *at = *from;
    while (at < end) {
        piece bytes = piece_at(at);
        memcpy(out, &bytes, sizeof bytes);
        uint32_t marks = mask_of((bytes == '"') | (bytes == '\\'));
        if (!marks) {
            at += PIECE_BYTES;
            out += PIECE_BYTES;
            continue;
        }
        at += __builtin_ctz(marks);
        out += __builtin_ctz(marks);
        if (*at != '\\')
            break;
        uint32_t code = read_escape(&at, end);
        if (keeps_quoting && (code == '"' || code == '\\'))
            *out++ = '\\';
        if (code < 0x80)
            *out++ = (char)code;
        else
            out = write_utf8(out, code);
    }
    *from = at;
    return out;
}

size_t write_json_value(bitsift_key text, char *out) {
    const char *at = text.data, *end = end_of(text);
    char *start = out;
    if (*at == '"') {
        at++;
        out = write_string(&at, end, false, out);
        at = end;
    }
    for (; at < end; at++) {
        if (!is_json_space(*at))
            *out++ = *at;
        if (*at == '"') {
            at++;
            out = write_string(&at, end, true, out);
            *out++ = '"';
        }
    }
    size_t size = (size_t)(out - start);
    return size < text.size ? size : text.size;
}

bool is_plain_json_value(struct json_value value, bitsift_key *plain) {
    const char *start = value.text.data;
    bool is_string = *start == '"' && value.text.size >= 2;
    *plain = is_string ? (bitsift_key){start + 1, value.text.size - 2} : value.text;
    return is_string ? !value.has_escapes : *start != '{' && *start != '[';
}

/* ---- The scan. Each function returns the end of what it has read, or NULL at an error. ---- */

struct scan {
    const char *end;
    const struct json_path *paths;
    struct json_value *values;
    bool has_escapes; /* the last string */
    struct json_error error;
};

static const char *fail(struct scan *scan, const char *at, const char *reason) {
    bool is_cut = at >= scan->end;
    scan->error = is_cut ? (struct json_error){scan->end, "the line ends before its value does"}
                         : (struct json_error){at, reason};
    return NULL;
}

ALWAYS_INLINE const char *skip_space(const struct scan *scan, const char *at) {
    while (at < scan->end && (unsigned char)*at <= ' ' && is_json_space(*at))
        at++;
    return at;
}

ALWAYS_INLINE bool is_at(const struct scan *scan, const char *at, char wanted) {
    return at < scan->end && *at == wanted;
}

ALWAYS_INLINE const char *scan_string(struct scan *scan, const char *at) {
    scan->has_escapes = false;
    for (at++; at < scan->end;) {
        piece bytes = piece_at(at);
        uint32_t marks = mask_of((bytes == '"') | (bytes == '\\') | (bytes < ' '));
        if (!marks) {
            at += PIECE_BYTES;
            continue;
        }
        at += __builtin_ctz(marks);
        if (is_at(scan, at, '"'))
            return at + 1;
        if (*at != '\\')
            return fail(scan, at, "a string holds a tab or another control character");
        scan->has_escapes = true;
        if (escaped[(unsigned char)at[1]])
            at += 2;
        else if (at[1] == 'u' && hex_value(at + 2) >= 0)
            at += 6;
        else
            return fail(scan, at, "a string holds an unknown escape");
    }
    return fail(scan, at, NULL);
}

ALWAYS_INLINE const char *scan_digits(struct scan *scan, const char *start) {
    const char *at = start;
    for (uint32_t others = 0; at < scan->end && !others;) {
        others = mask_of((piece)(piece_at(at) - '0') > 9);
        at += __builtin_ctz(others | 1U << PIECE_BYTES);
    }
    at = at < scan->end ? at : scan->end;
    return at > start ? at : fail(scan, start, "a digit should come");
}

ALWAYS_INLINE const char *scan_number(struct scan *scan, const char *at) {
    at += *at == '-';
    at = is_at(scan, at, '0') ? at + 1 : scan_digits(scan, at);
    if (at && is_at(scan, at, '.'))
        at = scan_digits(scan, at + 1);
    if (at && (is_at(scan, at, 'e') || is_at(scan, at, 'E'))) {
        bool has_sign = is_at(scan, at + 1, '+') || is_at(scan, at + 1, '-');
        at = scan_digits(scan, at + 1 + has_sign);
    }
    return at;
}

static const char *scan_word(struct scan *scan, const char *at) {
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (*at != words[i][0])
            continue;
        size_t size = strlen(words[i]);
        if (size <= (size_t)(scan->end - at) && memcmp(at, words[i], size) == 0)
            return at + size;
    }
    return fail(scan, at, "a value should come");
}

static const char *scan_container(struct scan *scan, const char *at, size_t depth, uint32_t paths);

ALWAYS_INLINE const char *scan_value(struct scan *scan, const char *at, size_t depth,
                                     uint32_t paths) {
    if (at >= scan->end)
        return fail(scan, at, NULL);
    if (*at == '"')
        return scan_string(scan, at);
    if ((unsigned char)(*at - '0') <= 9 || (*at == '-' && at[1] != 'I'))
        return scan_number(scan, at);
    if (*at == '{' || *at == '[')
        return scan_container(scan, at, depth, paths);
    return scan_word(scan, at);
}

/* Which of the paths take this member's name for their step at this depth. */
ALWAYS_INLINE uint32_t paths_by_name(const struct scan *scan, bitsift_key quoted, size_t depth,
                                     uint32_t paths) {
    enum { LONGEST_ESCAPED_NAME = 6 * MAX_FIELD_NAME_BYTES + 2 };
    char unescaped[LONGEST_ESCAPED_NAME + BUFFER_SLACK];
    bitsift_key name = {(const char *)quoted.data + 1, quoted.size - 2};
    if (scan->has_escapes && quoted.size <= LONGEST_ESCAPED_NAME)
        name = (bitsift_key){unescaped, write_json_value(quoted, unescaped)};
    uint32_t matching = 0;
    for (; paths; paths &= paths - 1) {
        int path = __builtin_ctz(paths);
        bitsift_key step = scan->paths[path].steps[depth].name;
        if (step.size == name.size && memcmp(step.data, name.data, name.size) == 0)
            matching |= 1U << path;
    }
    return matching;
}

static uint32_t paths_by_index(const struct scan *scan, size_t index, size_t depth,
                               uint32_t paths) {
    uint32_t matching = 0;
    for (; paths; paths &= paths - 1)
        if (scan->paths[__builtin_ctz(paths)].steps[depth].index == index)
            matching |= 1U << __builtin_ctz(paths);
    return matching;
}

/* For a value that these paths have led to, in their step at this depth. */
ALWAYS_INLINE const char *scan_item(struct scan *scan, const char *at, size_t depth,
                                    uint32_t paths) {
    uint32_t ending = 0;
    for (uint32_t rest = paths; rest; rest &= rest - 1) {
        int path = __builtin_ctz(rest);
        scan->values[path].text.data = NULL; /* an earlier member of this name no longer counts */
        ending |= (uint32_t)(scan->paths[path].step_count == depth + 1) << path;
    }
    const char *end = scan_value(scan, at, depth + 1, paths & ~ending);
    for (; end && ending; ending &= ending - 1)
        scan->values[__builtin_ctz(ending)] =
            (struct json_value){span_between(at, end), scan->has_escapes};
    return end;
}

/* Reads a member's name and its colon, and narrows the paths to those that go on into it. */
ALWAYS_INLINE const char *scan_name(struct scan *scan, const char *at, size_t depth,
                                    uint32_t *paths) {
    if (!is_at(scan, at, '"'))
        return fail(scan, at, "a name in double quotes should come");
    const char *end = scan_string(scan, at);
    if (!end)
        return NULL;
    if (*paths)
        *paths = paths_by_name(scan, span_between(at, end), depth, *paths);
    at = skip_space(scan, end);
    return is_at(scan, at, ':') ? skip_space(scan, at + 1) : fail(scan, at, "a ':' should come");
}

static const char *scan_container(struct scan *scan, const char *at, size_t depth, uint32_t paths) {
    bool is_object = *at == '{';
    char closer = is_object ? '}' : ']';
    if (depth == MAX_JSON_NESTING)
        return fail(scan, at, "it is nested deeper than the limit of 512");
    at = skip_space(scan, at + 1);
    if (is_at(scan, at, closer))
        return at + 1;
    for (size_t index = 0;; index++) {
        uint32_t inner = paths;
        if (is_object)
            at = scan_name(scan, at, depth, &inner);
        else if (paths)
            inner = paths_by_index(scan, index, depth, paths);
        at = at ? scan_item(scan, at, depth, inner) : NULL;
        if (!at)
            return NULL;
        at = skip_space(scan, at);
        if (is_at(scan, at, closer))
            return at + 1;
        if (!is_at(scan, at, ','))
            return fail(scan, at,
                        is_object ? "a ',' or '}' should come" : "a ',' or ']' should come");
        at = skip_space(scan, at + 1);
    }
}

struct json_error find_json_values(bitsift_key text, const struct json_path *paths, size_t count,
                                   struct json_value *values) {
    struct scan scan = {.end = end_of(text), .paths = paths, .values = values};
    for (size_t i = 0; i < count; i++)
        values[i].text.data = NULL;
    uint32_t all_paths = (uint32_t)((UINT64_C(1) << count) - 1);
    const char *at = scan_value(&scan, skip_space(&scan, text.data), 0, all_paths);
    if (at && skip_space(&scan, at) < scan.end)
        fail(&scan, skip_space(&scan, at), "more text follows the value");
    return scan.error;
}
