/* The plain format: each line is a record, and is its own key. This is the path that most runs
 * take, so it looks at single lines only when a search of the whole text shows that some
 * need it. */
#include "records/lines.h"

#include "records/comments.h"

#include <string.h>

enum { LEAST_ROOM = 1024 }; /* in records, for each call that splits lines */

size_t measure_lines(const struct syntax *syntax, const char *text, size_t size,
                     struct search *search) {
    const char *last = memrchr(text + search->fresh, syntax->terminator, size - search->fresh);
    return last ? (size_t)(last + 1 - text) : 0;
}

uint64_t count_lines(const struct syntax *syntax, const char *sample, size_t size) {
    return count_byte(sample, size, syntax->terminator);
}

const char *find_line_end(const struct syntax *syntax, struct text text) {
    return memchr(text.start, syntax->terminator, size_of_text(text));
}

void die_as_changed(struct text text) {
    die("%s: changed while it was being read; run again", text.list_name);
}

void split_lines(const struct syntax *syntax, struct text text, struct records *records) {
    while (text.start < text.end) {
        reserve_records(records, records->count + LEAST_ROOM);
        size_t found = bitsift_split_lines(text.start, size_of_text(text), syntax->terminator,
                                           records->spans + records->count,
                                           records->capacity - records->count);
        if (!found)
            die_as_changed(text);
        records->count += found;
        text.start = end_of(records->spans[records->count - 1]) + 1;
    }
    records->line_ends += records->count;
}

bool may_have_crs(const struct syntax *syntax, struct text text) {
    return !syntax->is_raw && syntax->terminator && memchr(text.start, '\r', size_of_text(text));
}

static bool may_skip_any(const struct records *records, bitsift_key_kind kind) {
    if (kind == BITSIFT_KEYS_TEXT)
        return false;
    for (size_t i = 0; i < records->count; i++)
        if (may_be_skipped(records->spans[i]))
            return true;
    return false;
}

struct line_reading line_reading_for(const struct syntax *syntax, struct text text) {
    return (struct line_reading){.cuts_cr = may_have_crs(syntax, text),
                                 .has_sender_comments =
                                     may_have_sender_comments(text, syntax->skipping)};
}

void keep_whole_line(const struct syntax *syntax, struct line_reading reading, bitsift_key span,
                     struct records *records) {
    bitsift_key key = reading.cuts_cr ? without_cr(span) : span;
    bool may_be_sender = reading.has_sender_comments && is_comment_or_address(key);
    if (may_be_sender || !is_skipped(syntax->skipping.kind, key))
        keep_record(records, span,
                    reading.has_sender_comments ? without_comment(syntax, key) : key);
}

void take_whole_keys(const struct syntax *syntax, struct text text, struct records *records) {
    struct line_reading reading = line_reading_for(syntax, text);
    records->may_hold_comments = reading.has_sender_comments;
    if (!reading.cuts_cr && !reading.has_sender_comments &&
        !may_skip_any(records, syntax->skipping.kind)) {
        records->keys = records->spans;
        return;
    }
    for (size_t i = 0, count = begin_keeping(records); i < count; i++)
        keep_whole_line(syntax, reading, records->spans[i], records);
}

/* The one of the usual delimiters that comes first in the line, or 0. */
static char first_delimiter(bitsift_key line) {
    for (const char *at = line.data; at < end_of(line); at++)
        if (*at == ',' || *at == ';' || *at == '\t')
            return *at;
    return 0;
}

static bool settle(struct syntax *syntax, struct text text, struct failure *failure) {
    (void)failure;
    bitsift_key content = without_spaces(span_between(text.start, text.end));
    if (content.size == 0)
        return false;
    const char *end = memchr(content.data, syntax->terminator, content.size);
    bitsift_key line = end ? span_between(content.data, end) : content;
    if ((syntax->has_header || syntax->is_named_as_csv) && !syntax->framing && syntax->terminator)
        syntax->suspected_delimiter = first_delimiter(line);
    return true;
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    split_lines(syntax, text, records);
    take_whole_keys(syntax, text, records);
}

const struct record_format lines_format = {
    .name = "lines",
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .settle = settle,
    .find_header_end = find_line_end,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
