/* The format of --split: a line holds several values, and each is a record of its own. Spaces
 * around a value are dropped, and so are empty values. A whole list may be one such line, so a long
 * line is cut between two values and has no limit on its length. */
#include "records/lines.h"

#include <ctype.h>
#include <string.h>

static bool is_chosen(const struct syntax *syntax) {
    return syntax->separator != 0;
}

static size_t measure_values(const struct syntax *syntax, const char *text, size_t size,
                             size_t from) {
    const char *last = memrchr(text + from, syntax->separator, size - from);
    return last ? (size_t)(last + 1 - text) : 0;
}

static uint64_t count_values(const struct syntax *syntax, const char *sample, size_t size) {
    return count_lines(syntax, sample, size) + count_byte(sample, size, syntax->separator);
}

static void split(const struct syntax *syntax, struct text text, struct skipping skipping,
                  struct records *records) {
    const char *at = text.start;
    while (at < text.end) {
        /* This needs no bound, as the text's last byte is one of the two. */
        const char *stop = at;
        while (*stop != syntax->separator && *stop != syntax->terminator)
            stop++;
        const char *end = stop;
        if (!syntax->is_raw) {
            while (at < end && isspace((unsigned char)*at))
                at++;
            while (at < end && isspace((unsigned char)end[-1]))
                end--;
        }
        if (at < end)
            append_record(records, at, end);
        at = stop + 1;
    }
    records->line_ends += count_lines(syntax, text.start, size_of_text(text));
    take_whole_keys(syntax, text, skipping, records);
}

const struct record_format values_format = {
    .is_chosen = is_chosen,
    .measure_records = measure_lines,
    .measure_part_of_line = measure_values,
    .count_in_sample = count_values,
    .find_header_end = find_line_end,
    .split = split,
};
