#include "common/quantities.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *name;
    long double factor;
};

static const char digits[] = "0123456789";

/* Whether `at` is a ',' or '_' between groups of three digits, as in 1,000,000. Any other comma may
 * be a decimal comma, and is refused rather than misread. */
static bool is_group_mark(const char *text, const char *at) {
    if ((*at != ',' && *at != '_') || text[0] == '0')
        return false;
    /* Each group after the first takes four characters, with its mark. */
    size_t first_group = strspn(text, digits);
    bool is_in_place = first_group > 0 && (size_t)(at - text) % 4 == first_group;
    return is_in_place && strspn(at + 1, digits) == 3;
}

/* Reads an unsigned decimal number and its unit. A unit with no name ends the list. */
static bool parse_quantity(const char *text, const struct unit *units, long double *value) {
    char plain[64];
    size_t size = 0;
    for (const char *at = text; *at; at++) {
        if (size == sizeof plain - 1)
            return false;
        if (!is_group_mark(text, at))
            plain[size++] = *at;
    }
    plain[size] = '\0';
    /* strtold also takes a sign, "inf", "nan" and hexadecimal. */
    bool is_decimal =
        (isdigit((unsigned char)plain[0]) || plain[0] == '.') && !strpbrk(plain, "xX");
    char *unit;
    *value = strtold(plain, &unit);
    if (!is_decimal || unit == plain)
        return false;
    if (*unit == ' ')
        unit++;
    for (; units->name; units++) {
        if (strcasecmp(unit, units->name) == 0) {
            *value *= units->factor;
            return isfinite(*value);
        }
    }
    return false;
}

static bool parse_whole(const char *text, const struct unit *units, bool may_round,
                        uint64_t *whole) {
    long double value;
    /* A point with no unit or exponent is refused: "10.000" is ten thousand to half the world. */
    bool is_ambiguous = strchr(text, '.') && !text[strspn(text, "0123456789.,_")];
    if (is_ambiguous || !parse_quantity(text, units, &value) || value > (long double)UINT64_MAX)
        return false;
    long double rounded = roundl(value);
    bool is_whole = fabsl(value - rounded) <= value * 1e-15L;
    *whole = (uint64_t)(is_whole ? rounded : value);
    return is_whole || may_round;
}

bool parse_count(const char *text, uint64_t *count) {
    static const struct unit units[] = {{"", 1},    {"k", 1e3},  {"M", 1e6}, {"B", 1e9},
                                        {"G", 1e9}, {"T", 1e12}, {0}};
    return parse_whole(text, units, false, count);
}

bool parse_size(const char *text, uint64_t *bytes) {
    static const struct unit units[] = {
        {"", 1},         {"B", 1},    {"k", 1e3},      {"kB", 1e3},     {"KiB", 0x1p10},
        {"M", 1e6},      {"MB", 1e6}, {"MiB", 0x1p20}, {"G", 1e9},      {"GB", 1e9},
        {"GiB", 0x1p30}, {"T", 1e12}, {"TB", 1e12},    {"TiB", 0x1p40}, {0}};
    return parse_whole(text, units, true, bytes);
}

static bool parse_real(const char *text, const struct unit *units, double *real) {
    long double value;
    if (strpbrk(text, ",_") || !parse_quantity(text, units, &value))
        return false;
    /* The value is printed and read again, so that 0.1% and 0.001 round to the same double, which
     * is also the one that Java gets. A classic filter's size depends on the last bit. */
    char decimal[64];
    snprintf(decimal, sizeof decimal, "%.16Le", value);
    *real = strtod(decimal, NULL);
    return true;
}

bool parse_fraction(const char *text, double *fraction) {
    static const struct unit units[] = {{"", 1}, {"%", 0.01L}, {0}};
    return parse_real(text, units, fraction);
}

bool parse_seconds(const char *text, double *seconds) {
    static const struct unit units[] = {{"", 1}, {"s", 1}, {0}};
    return parse_real(text, units, seconds);
}
