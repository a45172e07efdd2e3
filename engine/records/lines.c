/* The plain format: each line is a record, and is its own key. This is the path that most runs
 * take, so it looks at single lines only when a quick pass over all of them shows that some
 * need it. */
#include "records/lines.h"

#include "common/escapes.h"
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

/* It has no branch, and reads one cache line a record. That costs less than a search of the whole
 * text for each of the two bytes. */
static bool may_have_cr_or_mark(const struct records *records) {
    bool may_have = false;
    for (size_t i = 0; i < records->count; i++) {
        const char *start = records->spans[i].data;
        size_t size = records->spans[i].size;
        may_have |= (start[0] == BYTE_ORDER_MARK[0]) | (start[size - (size > 0)] == '\r');
    }
    return may_have;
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
    return (struct line_reading){.is_tidied = tidies_records(syntax),
                                 .has_sender_comments =
                                     may_have_sender_comments(text, syntax->skipping)};
}

void keep_whole_line(const struct syntax *syntax, struct line_reading reading, bitsift_key span,
                     struct records *records) {
    bitsift_key key = reading.is_tidied && !syntax->is_typed ? without_mark(span) : span;
    span = key.size ? key : span; /* a mark with no line behind it is left as it came */
    key = reading.is_tidied ? without_cr(key) : key;
    if (syntax->skipping.reads_quoted_keys && looks_quoted(key)) {
        extend_key(records, read_field(key, room_in_key(records, key.size)));
        key = finish_key(records);
    }
    bool may_be_sender = reading.has_sender_comments && is_comment_or_address(key);
    if (may_be_sender || !is_skipped(syntax->skipping.kind, key))
        keep_record(records, span,
                    reading.has_sender_comments ? without_comment(syntax, key) : key);
}

void take_whole_keys(const struct syntax *syntax, struct text text, struct records *records) {
    struct line_reading reading = line_reading_for(syntax, text);
    records->may_hold_comments = reading.has_sender_comments;
    if (!(reading.is_tidied && may_have_cr_or_mark(records)) && !reading.has_sender_comments &&
        !syntax->skipping.reads_quoted_keys && !may_skip_any(records, syntax->skipping.kind)) {
        records->keys = records->spans;
        return;
    }
    for (size_t i = 0, count = begin_keeping(records); i < count; i++)
        keep_whole_line(syntax, reading, records->spans[i], records);
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    split_lines(syntax, text, records);
    take_whole_keys(syntax, text, records);
}

const struct record_format lines_format = {
    .name = "lines",
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
