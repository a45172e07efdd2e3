/* Ages as people write them. The tool, the module and Python all read them here. */
#include "base/arithmetic.h"
#include "bitsift.h"

/* Capitals are left out, as "M" could mean months or millions. */
static uint64_t seconds_in(char unit) {
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY };
    switch (unit) {
    case 's':
        return 1;
    case 'm':
        return MINUTE;
    case 'h':
        return HOUR;
    case 'd':
        return DAY;
    case 'w':
        return WEEK;
    default:
        return 0;
    }
}

bitsift_status bitsift_parse_age(const char *text, size_t size, uint64_t *seconds) {
    uint64_t unit = size ? seconds_in(text[size - 1]) : 0, number = 0;
    size_t digits = unit ? size - 1 : size;
    for (size_t i = 0; i < digits; i++) {
        if (text[i] < '0' || text[i] > '9' || number > BITSIFT_MAX_WINDOW)
            return BITSIFT_ERROR_ARGUMENT;
        number = number * 10 + (uint64_t)(text[i] - '0');
    }
    number *= bs_max(unit, 1);
    if (digits == 0 || number > BITSIFT_MAX_WINDOW)
        return BITSIFT_ERROR_ARGUMENT;
    *seconds = number;
    return BITSIFT_OK;
}
