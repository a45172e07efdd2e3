#include "common/phrases.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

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

struct phrase counted(uint64_t count, const char *noun) {
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.32s %s%s", count_phrase(count).text, noun,
             count == 1 ? "" : "s");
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
    while (size >= 999.5) { /* from here on, three digits would round to 1000 */
        size /= 1000;
        unit++;
    }
    snprintf(phrase.text, sizeof phrase.text, "%.3g %s", size, units[unit]);
    return phrase;
}

struct phrase age_phrase(uint64_t seconds) {
    static const struct {
        char letter;
        uint64_t seconds;
    } units[] = {{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};
    size_t unit = 0;
    while (seconds % units[unit].seconds)
        unit++;
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%llu%c",
             (unsigned long long)(seconds / units[unit].seconds), units[unit].letter);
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

/* `out` has room for four bytes for each that is shown, and six more. */
static void quote(const unsigned char *bytes, size_t size, size_t shown, char *out) {
    *out++ = '\'';
    for (size_t i = 0; i < size && i < shown; i++) {
        if (isprint(bytes[i]))
            *out++ = (char)bytes[i];
        else
            out += snprintf(out, 5, "\\x%02x", bytes[i]);
    }
    snprintf(out, 5, size > shown ? "...'" : "'");
}

struct phrase quoted_phrase(const void *data, size_t size) {
    struct phrase phrase;
    quote(data, size, 36, phrase.text);
    return phrase;
}

struct long_phrase long_quoted_phrase(const void *data, size_t size) {
    struct long_phrase phrase;
    quote(data, size, 256, phrase.text);
    return phrase;
}
