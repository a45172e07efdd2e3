#include "steps/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_places(const void *one, const void *other) {
    const struct place *a = one, *b = other;
    if (a->list != b->list)
        return a->list < b->list ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

/* A text may repeat parts of itself. Its own line counts only if nothing else matched, as with
 * --split. */
static struct place best_match(struct place repeat, struct place *matches, size_t count) {
    qsort(matches, count, sizeof *matches, compare_places);
    struct place best = repeat;
    for (size_t first = 0, end, most = 0; first < count; first = end) {
        for (end = first; end < count && compare_places(&matches[end], &matches[first]) == 0;)
            end++;
        if (end - first > most && compare_places(&matches[first], &repeat) != 0) {
            most = end - first;
            best = matches[first];
        }
    }
    return best;
}

static void append_text(struct buffer *report, const char *text) {
    append(report, text, strlen(text));
}

static void append_number(struct buffer *report, uint32_t number) {
    char digits[16];
    append(report, digits, (size_t)snprintf(digits, sizeof digits, "%u", number));
}

void report_repeat(struct buffer *report, struct strings labels, struct place repeat,
                   struct place *matches, size_t count) {
    struct place match = best_match(repeat, matches, count);
    append_text(report, "{\"file\":");
    append_text(report, labels.each[repeat.list]);
    append_text(report, ",\"line\":");
    append_number(report, repeat.line);
    append_text(report, ",\"earlier_file\":");
    append_text(report, labels.each[match.list]);
    append_text(report, ",\"earlier_line\":");
    append_number(report, match.line);
    append_text(report, "}\n");
}
