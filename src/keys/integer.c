#include "keys/integer.h"

#include "keys/keys.h"

bitsift_status bs_parse_integer(bitsift_key line, struct bs_integer *integer) {
    line = bs_trim(line);
    const char *text = line.data;
    if (line.size == 0)
        return BITSIFT_ERROR_KEY;
    bool is_negative = text[0] == '-', overflowed = false;
    size_t first = is_negative || text[0] == '+';
    uint64_t magnitude = 0;
    if (first == line.size)
        return BITSIFT_ERROR_KEY;
    for (size_t i = first; i < line.size; i++) {
        if (!bs_is_digit(text[i]))
            return BITSIFT_ERROR_KEY;
        overflowed |= __builtin_mul_overflow(magnitude, 10, &magnitude);
        overflowed |= __builtin_add_overflow(magnitude, text[i] - '0', &magnitude);
    }
    if (overflowed || (is_negative && magnitude > (uint64_t)INT64_MAX + 1))
        return BITSIFT_ERROR_RANGE;
    *integer = (struct bs_integer){(int64_t)(is_negative ? -magnitude : magnitude),
                                   !is_negative && magnitude > INT64_MAX};
    return BITSIFT_OK;
}

bitsift_key bs_format_integer(struct bs_integer integer, char text[BS_INTEGER_CHARS]) {
    bool is_negative = integer.value < 0 && !integer.is_past_int64;
    uint64_t magnitude = is_negative ? -(uint64_t)integer.value : (uint64_t)integer.value;
    size_t start = BS_INTEGER_CHARS;
    do {
        text[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (is_negative)
        text[--start] = '-';
    return (bitsift_key){text + start, BS_INTEGER_CHARS - start};
}
