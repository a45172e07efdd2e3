#include "quantities.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *name;
    long double factor;
};

/* Only between groups of three, so that a decimal comma is refused rather than misread. */
static bool is_group_mark(const char *text, const char *at) {
    size_t before = (size_t)(at - text);
    return (*at == ',' || *at == '_') && text[0] != '0' && before % 4 &&
           before % 4 == strspn(text, "0123456789") && strspn(at + 1, "0123456789") == 3;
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
    char *unit;
    *value = strtold(plain, &unit);
    if (unit == plain || !(isdigit((unsigned char)plain[0]) || plain[0] == '.') ||
        strpbrk(plain, "xX"))
        return false;
    for (unit += *unit == ' '; units->name; units++) {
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
    /* "10.000" is ten thousand to half the world. */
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
    /* Through decimal again, so that 0.1% and 0.001 are the same double, and Java's. */
    char digits[64];
    snprintf(digits, sizeof digits, "%.16Le", value);
    *real = strtod(digits, NULL);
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

struct phrase count_phrase(uint64_t count) {
    struct phrase phrase = {""};
    char digits[24], *out = phrase.text;
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return phrase;
}

struct phrase mean_phrase(double mean) {
    if (mean >= 10)
        return count_phrase((uint64_t)mean);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.2g", mean);
    return phrase;
}

struct phrase size_phrase(uint64_t bytes) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct phrase phrase;
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 999.5; unit++)
        size /= 1000;
    snprintf(phrase.text, sizeof phrase.text, "%.3g %s", size, units[unit]);
    return phrase;
}

struct phrase rate_phrase(double rate) {
    struct phrase phrase;
    if (rate >= 1e-4)
        snprintf(phrase.text, sizeof phrase.text, "%.4g%%", rate * 100);
    else
        snprintf(phrase.text, sizeof phrase.text, "%.3g", rate);
    return phrase;
}

struct phrase quoted_phrase(const void *data, size_t size) {
    enum { SHOWN = 36 };
    struct phrase phrase = {"'"};
    const unsigned char *bytes = data;
    size_t used = 1;
    for (size_t i = 0; i < size && i < SHOWN; i++) {
        if (isprint(bytes[i]))
            phrase.text[used++] = (char)bytes[i];
        else
            used += (size_t)snprintf(phrase.text + used, 5, "\\x%02x", bytes[i]);
    }
    snprintf(phrase.text + used, sizeof phrase.text - used, size > SHOWN ? "...'" : "'");
    return phrase;
}
