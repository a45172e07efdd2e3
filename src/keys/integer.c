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

/* Gives the eight digits of a number below 10^8, one in each byte and the first in the lowest. It
 * splits the number into fours, those into pairs and those into digits, all side by side. */
static uint64_t eight_digits(uint64_t number) {
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

bitsift_key bs_format_integer(struct bs_integer integer, char text[BS_INTEGER_CHARS]) {
    enum { GROUP = 100000000 };
    bool is_negative = integer.value < 0 && !integer.is_past_int64;
    uint64_t magnitude = is_negative ? -(uint64_t)integer.value : (uint64_t)integer.value;
    uint64_t first = eight_digits(magnitude / GROUP / GROUP) >> 32;
    uint64_t middle = eight_digits(magnitude / GROUP % GROUP),
             last = eight_digits(magnitude % GROUP);
    size_t start = first    ? bs_lowest_bit(first) / 8
                   : middle ? bs_lowest_bit(middle) / 8 + 4
                            : bs_lowest_bit(last | UINT64_C(1) << 56) / 8 + 12;
    memcpy(text, &(uint64_t){first | BS_EACH_BYTE('0')}, 4);
    memcpy(text + 4, &(uint64_t){middle | BS_EACH_BYTE('0')}, 8);
    memcpy(text + 12, &(uint64_t){last | BS_EACH_BYTE('0')}, 8);
    /* Without a branch, as the signs of hashes and random IDs cannot be predicted. */
    start -= is_negative;
    text[start] = (char)(is_negative ? '-' : text[start]);
    return (bitsift_key){text + start, BS_INTEGER_CHARS - start};
}
