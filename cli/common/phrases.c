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
