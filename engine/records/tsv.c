/* Each line is a row of columns. Nothing is ever quoted, so a quote is a character like any
 * other. */
#include "records/columns.h"
#include "records/lines.h"

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    split_lines(syntax, text, records);
    take_column_keys(syntax, text, false, records);
}

const struct record_format tsv_format = {
    .name = "TSV",
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};
