#include "records/format.h"

extern const struct record_format values_format, csv_format, tab_format, lines_format;

/* The first that the options ask for is taken, and otherwise plain lines. */
static const struct record_format *const formats[] = {
    &values_format,
    &csv_format,
    &tab_format,
    NULL,
};

const struct record_format *choose_format(const struct syntax *syntax) {
    for (const struct record_format *const *each = formats; *each; each++)
        if ((*each)->is_chosen(syntax))
            return *each;
    return &lines_format;
}

void find_records(const struct syntax *syntax, struct text text, bool starts_list,
                  struct skipping skipping, struct records *records) {
    records->count = 0;
    records->header.data = NULL;
    records->line_ends = 0;
    records->may_hold_comments = false;
    reset_failure(&records->failure);
    if (text.start == text.end)
        return;
    if (syntax->has_header && starts_list) {
        const char *end = syntax->format->find_header_end(syntax, text);
        records->header = (bitsift_key){text.start, (size_t)(end - text.start)};
        records->line_ends = count_byte(text.start, records->header.size + 1, syntax->terminator);
        text.start = end + 1;
    }
    syntax->format->split(syntax, text, skipping, records);
}
