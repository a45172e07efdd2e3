/* A recursive descent that builds nothing. Each call is told which paths lead into its value, as a
 * mask. That is empty for most values, and then no name is compared.
 *
 * The lines of one file mostly have one shape: the same names in the same order, with the same
 * spaces. So the descent notes the text between the values that no path leads into. The next line
 * is first held against that. If the same text stands between valid values, the line is valid, and
 * its fields are in the same places. That takes less than half as long. */
#include "records/json.h"

#include <ctype.h>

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

size_t write_compact_json(bitsift_key json, char *out) {
    struct json_text text = {.end = end_of(json)};
    char *start = out;
    for (const char *at = json.data; at && at < text.end;) {
        char c = *at++;
        if (!is_json_space(c))
            *out++ = c;
        if (c == '"') {
            at = copy_json_string(&text, at, true, &out);
            *out++ = '"';
        }
    }
    return (size_t)(out - start);
}

/* ---- Values. As in json_text.h, each function returns the end of what it has read. ---- */

static const char *scan_container(struct json_finder *finder, const char *at, size_t depth,
                                  uint32_t paths);

ALWAYS_INLINE const char *scan_value(struct json_finder *finder, const char *at, size_t depth,
                                     uint32_t paths) {
    struct json_text *text = &finder->text;
    if (at >= text->end)
        return fail_in_json(text, at, NULL);
    if (*at == '"')
        return scan_json_string(text, at);
    if ((unsigned char)(*at - '0') <= 9 || (*at == '-' && at[1] != 'I'))
        return scan_json_number(text, at);
    if (*at == '{' || *at == '[')
        return scan_container(finder, at, depth, paths);
    return scan_json_word(text, at);
}

/* Gives the string's contents, from the text itself if it has no escape. */
ALWAYS_INLINE const char *read_string(struct json_text *text, const char *at, char **room,
                                      bitsift_key *contents) {
    const char *mark = skip_plain(text, at + 1);
    *contents = span_between(at + 1, mark);
    if (is_at(text, mark, '"'))
        return mark + 1;
    char *start = *room;
    const char *end = copy_json_string(text, at + 1, false, room);
    *contents = span_between(start, *room);
    return end;
}

/* For a value at which some paths end, and into which others may lead. */
ALWAYS_INLINE const char *take_value(struct json_finder *finder, const char *at, size_t depth,
                                     uint32_t ending, uint32_t going_on) {
    struct json_value value = {.start = at, .type = *at};
    const char *end;
    if (is_at(&finder->text, at, '"')) {
        end = read_string(&finder->text, at, &finder->unescaped, &value.text);
    } else {
        end = scan_value(finder, at, depth, going_on);
        value.text = span_between(at, end ? end : at);
    }
    for (; ending; ending &= ending - 1)
        finder->values[__builtin_ctz(ending)] = value;
    return end;
}

/* ---- The descent ---- */

/* For the text from the last slot up to `end`. */
static struct json_gap gap_until(const struct json_shape *shape, const char *end) {
    bitsift_key text = span_between(shape->after.text.data, end);
    size_t start_size = text.size < PIECE_BYTES ? text.size : PIECE_BYTES;
    return (struct json_gap){piece_at(text.data), (1U << start_size) - 1, text};
}

/* A count past the most means that the text has no shape that can be kept. */
static void note_slot(struct json_shape *shape, const char *start, const char *end,
                      uint32_t paths) {
    if (shape->slot_count < MAX_SHAPE_SLOTS)
        shape->slots[shape->slot_count] = (struct json_slot){gap_until(shape, start), paths};
    shape->slot_count++;
    shape->after.text.data = end;
}

/* For an item of a container that some paths lead into. `paths` are those that take this item for
 * their step at this depth. */
static const char *scan_item_on_path(struct json_finder *finder, const char *at, size_t depth,
                                     uint32_t paths) {
    uint32_t ending = 0;
    for (uint32_t rest = paths; rest; rest &= rest - 1) {
        int path = __builtin_ctz(rest);
        finder->values[path].text.data = NULL; /* an earlier member of this name no longer counts */
        ending |= (uint32_t)(finder->paths[path].step_count == depth + 1) << path;
    }
    uint32_t going_on = paths & ~ending;
    const char *end = ending ? take_value(finder, at, depth + 1, ending, going_on)
                             : scan_value(finder, at, depth + 1, going_on);
    if (!going_on)
        note_slot(&finder->shape, at, end, ending);
    else if (ending)
        finder->shape.slot_count = MAX_SHAPE_SLOTS + 1;
    return end;
}

static uint32_t paths_by_name(const struct json_finder *finder, bitsift_key name, size_t depth,
                              uint32_t paths) {
    uint32_t matching = 0;
    for (; paths; paths &= paths - 1) {
        int path = __builtin_ctz(paths);
        if (are_same_bytes(finder->paths[path].steps[depth].name, name))
            matching |= 1U << path;
    }
    return matching;
}

static uint32_t paths_by_index(const struct json_finder *finder, size_t index, size_t depth,
                               uint32_t paths) {
    uint32_t matching = 0;
    for (; paths; paths &= paths - 1)
        if (finder->paths[__builtin_ctz(paths)].steps[depth].index == index)
            matching |= 1U << __builtin_ctz(paths);
    return matching;
}

/* Reads a member's name and its colon, and narrows the paths to those that go on into it. */
ALWAYS_INLINE const char *scan_name(struct json_finder *finder, const char *at, size_t depth,
                                    uint32_t *paths) {
    struct json_text *text = &finder->text;
    if (!is_at(text, at, '"'))
        return fail_in_json(text, at, "a name in double quotes should come");
    bitsift_key name;
    char *room = finder->unescaped; /* a name is needed only until the next string */
    at = read_string(text, at, &room, &name);
    if (!at)
        return NULL;
    if (*paths)
        *paths = paths_by_name(finder, name, depth, *paths);
    at = skip_space(text, at);
    return is_at(text, at, ':') ? skip_space(text, at + 1)
                                : fail_in_json(text, at, "a ':' should come");
}

static const char *scan_container(struct json_finder *finder, const char *at, size_t depth,
                                  uint32_t paths) {
    struct json_text *text = &finder->text;
    bool is_object = *at == '{';
    char closer = is_object ? '}' : ']';
    if (depth == MAX_JSON_NESTING)
        return fail_in_json(text, at, "it is nested deeper than the limit of 512");
    at = skip_space(text, at + 1);
    if (is_at(text, at, closer))
        return at + 1;
    for (size_t index = 0;; index++) {
        uint32_t inner = paths;
        if (is_object)
            at = scan_name(finder, at, depth, &inner);
        else if (paths)
            inner = paths_by_index(finder, index, depth, paths);
        if (at)
            at = paths ? scan_item_on_path(finder, at, depth, inner)
                       : scan_value(finder, at, depth + 1, 0);
        if (!at)
            return NULL;
        at = skip_space(text, at);
        if (is_at(text, at, closer))
            return at + 1;
        if (!is_at(text, at, ','))
            return fail_in_json(
                text, at, is_object ? "a ',' or '}' should come" : "a ',' or ']' should come");
        at = skip_space(text, at + 1);
    }
}

static bool has_found_all(const struct json_finder *finder) {
    for (size_t i = 0; i < finder->path_count; i++)
        if (!finder->values[i].text.data)
            return false;
    return true;
}

static bool descend(struct json_finder *finder, bitsift_key json) {
    struct json_text *text = &finder->text;
    struct json_shape *shape = &finder->shape;
    for (size_t i = 0; i < finder->path_count; i++)
        finder->values[i].text.data = NULL;
    shape->slot_count = 0;
    shape->after.text.data = json.data;
    const char *at = skip_space(text, json.data);
    /* Only an object has fields. To take a line's own items would hide a file that is one array. */
    uint32_t paths = is_at(text, at, '{') ? (uint32_t)((UINT64_C(1) << finder->path_count) - 1) : 0;
    at = scan_value(finder, at, 0, paths);
    if (at && skip_space(text, at) < text->end)
        at = fail_in_json(text, skip_space(text, at), "more text follows the value");
    if (at && shape->slot_count <= MAX_SHAPE_SLOTS && has_found_all(finder))
        shape->after = gap_until(shape, text->end);
    else
        shape->slot_count = 0;
    return at != NULL;
}

/* ---- The shape ---- */

/* Returns the end of the expected text if that stands at `at`, and otherwise NULL. That end may lie
 * past the text's. */
ALWAYS_INLINE const char *expect(const struct json_text *text, const char *at,
                                 const struct json_gap *gap) {
    bool is_same = (mask_of(piece_at(at) == gap->start) & gap->start_mask) == gap->start_mask;
    if (is_same && gap->text.size > PIECE_BYTES)
        is_same = gap->text.size <= (size_t)(text->end - at) &&
                  memcmp(at, gap->text.data, gap->text.size) == 0;
    return is_same ? at + gap->text.size : NULL;
}

static bool fits_shape(struct json_finder *finder, const char *at) {
    const struct json_shape *shape = &finder->shape;
    const struct json_slot *last = &shape->slots[shape->slot_count - 1];
    for (const struct json_slot *slot = shape->slots; slot <= last; slot++) {
        at = expect(&finder->text, at, &slot->before);
        if (!at)
            return false;
        /* No slot lies deeper than this. A value that comes near the limit is left to the descent,
         * which knows its true depth. */
        at = slot->paths ? take_value(finder, at, MAX_PATH_STEPS, slot->paths, 0)
                         : scan_value(finder, at, MAX_PATH_STEPS, 0);
        if (!at)
            return false;
    }
    return expect(&finder->text, at, &shape->after) == finder->text.end;
}

bool find_json_values(struct json_finder *finder, bitsift_key text, char *room) {
    finder->text.end = end_of(text);
    finder->unescaped = room;
    if (finder->shape.slot_count && fits_shape(finder, text.data))
        return true;
    finder->unescaped = room;
    return descend(finder, text);
}
