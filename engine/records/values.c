/* The format of --split: a line holds several values, and each is a record of its own. Spaces
 * around a value are dropped, and so are empty values. A whole list may be one such line, so a long
 * line is cut between two values and has no limit on its length. */
#include "records/comments.h"
#include "records/lines.h"

#include <ctype.h>
#include <string.h>

/* Where a comment starts in a line, or else the line's end. */
static const char *find_comment(const struct syntax *syntax, bitsift_key line) {
    const char *start = line.data, *end = end_of(line);
    if (!has_comments(syntax->skipping.kind))
        return end;
    if (is_adblock_comment(syntax->skipping.kind, line))
        return start;
    for (const char *at = start; (at = memchr(at, '#', (size_t)(end - at))); at++) {
        if (at > start && !isspace((unsigned char)at[-1]))
            continue;
        const char *stop = memchr(at, syntax->separator, (size_t)(end - at));
        bitsift_key value = span_between(at, stop ? stop : end);
        if (!syntax->skipping.reads_senders || !is_comment_or_address(value))
            return at;
    }
    return end;
}

/* What follows a cut looks like a line's start. So no cut is made in a comment, or before what
 * would then be taken for one. */
static size_t measure_values(const struct syntax *syntax, const char *text, size_t size,
                             size_t from) {
    const char *last = memrchr(text + from, syntax->separator, size - from);
    if (!last || !has_comments(syntax->skipping.kind))
        return last ? (size_t)(last + 1 - text) : 0;
    size_t limit = (size_t)(find_comment(syntax, (bitsift_key){text, size}) - text);
    for (; limit > from + 1; limit--)
        if (text[limit - 2] == syntax->separator && !strchr("#!", text[limit - 1]))
            return limit - 1;
    return 0;
}

static uint64_t count_values(const struct syntax *syntax, const char *sample, size_t size) {
    return count_lines(syntax, sample, size) + count_byte(sample, size, syntax->separator);
}

static void split_line(const struct syntax *syntax, bitsift_key line, struct records *records) {
    const char *at = line.data, *end = find_comment(syntax, line);
    while (at < end) {
        const char *stop = at;
        /* A value is printed as it stands, with a comment that starts inside it. */
        while (stop < end_of(line) && *stop != syntax->separator)
            stop++;
        bitsift_key value = span_between(at, stop);
        if (!syntax->is_raw)
            value = without_spaces(value);
        if (value.size)
            append_record(records, value.data, end_of(value));
        at = stop + 1;
    }
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    for (const char *at = text.start; at < text.end;) {
        const char *end = memchr(at, syntax->terminator, (size_t)(text.end - at));
        records->line_ends += end != NULL;
        end = end ? end : text.end;
        split_line(syntax, span_between(at, end), records);
        at = end + 1;
    }
    take_whole_keys(syntax, text, records);
}

const struct record_format values_format = {
    .name = "values",
    .measure_records = measure_lines,
    .measure_part_of_line = measure_values,
    .count_in_sample = count_values,
    .split = split,
};
