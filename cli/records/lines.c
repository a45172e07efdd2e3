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

void split_lines(const struct syntax *syntax, struct text text, struct records *records) {
    while (text.start < text.end) {
        reserve_records(records, records->count + LEAST_ROOM);
        size_t found = bitsift_split_lines(text.start, size_of_text(text), syntax->terminator,
                                           records->spans + records->count,
                                           records->capacity - records->count);
        /* The text ended in a terminator when it was cut, so it is mapped and was written to. */
        if (!found)
            die("%s: changed while it was being read; run again", text.list_name);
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

void take_whole_keys(const struct syntax *syntax, struct text text, struct skipping skipping,
                     struct records *records) {
    bool cuts_cr = may_have_crs(syntax, text);
    bool has_comments = may_have_sender_comments(text, skipping);
    records->may_hold_comments = has_comments;
    if (!cuts_cr && !has_comments && !may_skip_any(records, skipping.kind)) {
        records->keys = records->spans;
        return;
    }
    size_t kept = 0;
    for (size_t i = 0, count = records->count; i < count; i++) {
        bitsift_key span = records->spans[i];
        bitsift_key key = cuts_cr ? without_cr(span) : span;
        bool may_be_sender = has_comments && is_comment_or_address(key);
        if (!may_be_sender && is_skipped(skipping.kind, key))
            continue;
        records->spans[kept] = span;
        records->own_keys[kept] = has_comments ? without_comment(key) : key;
        kept++;
    }
    records->count = kept;
    records->keys = records->own_keys;
}

static void split(const struct syntax *syntax, struct text text, struct skipping skipping,
                  struct records *records) {
    split_lines(syntax, text, records);
    take_whole_keys(syntax, text, skipping, records);
}

const struct record_format lines_format = {
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .find_header_end = find_line_end,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
