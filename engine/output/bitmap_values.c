/* A printf for each value would take most of the time. But ascending values share their leading
 * digits, so those are formatted only when they change, and the last four come from a table. */
#include "output/bitmap_values.h"

#include <stdio.h>
#include <string.h>

enum {
    VALUES_AT_ONCE = 2048,
    LOW_DIGITS = 4,
    LOW_RANGE = 10000,
    WIDTH = 20, /* enough for any value of a bitmap, with its terminator */
    MOST_LEADING_DIGITS = 16,
};

static void fill_table(char low_digits[LOW_RANGE][LOW_DIGITS]) {
    for (unsigned value = 0; value < LOW_RANGE; value++) {
        unsigned rest = value;
        for (int place = LOW_DIGITS - 1; place >= 0; place--) {
            low_digits[value][place] = (char)('0' + rest % 10);
            rest /= 10;
        }
    }
}

void write_values(struct output *output, const bitsift_bitmap *bitmap, char terminator) {
    char low_digits[LOW_RANGE][LOW_DIGITS], text[(VALUES_AT_ONCE + 1) * WIDTH];
    fill_table(low_digits);
    char leading[24] = "";
    size_t leading_size = 0;
    uint64_t base = 0; /* the least value that has those leading digits */
    uint64_t values[VALUES_AT_ONCE];
    size_t count = bitsift_bitmap_list(bitmap, 0, values, VALUES_AT_ONCE);
    while (count > 0 && !must_stop()) {
        char *out = text;
        for (size_t i = 0; i < count; i++) {
            if (values[i] < LOW_RANGE) {
                out += snprintf(out, WIDTH, "%u%c", (unsigned)values[i], terminator);
                continue;
            }
            if (values[i] - base >= LOW_RANGE) {
                base = values[i] - values[i] % LOW_RANGE;
                leading_size = (size_t)snprintf(leading, sizeof leading, "%llu",
                                                (unsigned long long)(base / LOW_RANGE));
            }
            memcpy(out, leading, MOST_LEADING_DIGITS);
            memcpy(out + leading_size, low_digits[values[i] - base], LOW_DIGITS);
            out += leading_size + LOW_DIGITS;
            *out++ = terminator;
        }
        write_output(output, text, (size_t)(out - text));
        count = bitsift_bitmap_list(bitmap, values[count - 1] + 1, values, VALUES_AT_ONCE);
    }
}
