/* The format of -f alone: each line is a row whose columns are separated by tabs. Nothing is ever
 * quoted, so a quote is a character like any other. */
#include "records/columns.h"
#include "records/lines.h"

static bool is_chosen(const struct syntax *syntax) {
    return syntax->column && syntax->delimiter == '\t';
}

static void split(const struct syntax *syntax, struct text text, struct skipping skipping,
                  struct records *records) {
    split_lines(syntax, text, records);
    take_column_keys(syntax, text, false, skipping, records);
}

const struct record_format tab_format = {
    .is_chosen = is_chosen,
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .find_header_end = find_line_end,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
