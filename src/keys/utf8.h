#ifndef BS_UTF8_H
#define BS_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bs_utf8_length(uint8_t first_byte) {
    if (first_byte < 0x80)
        return 1;
    if (first_byte < 0xe0)
        return 2;
    return first_byte < 0xf0 ? 3 : 4;
}

/* Returns the sequence's length, or 0 if it is not valid UTF-8. */
static inline size_t bs_decode_utf8(const uint8_t *bytes, size_t size, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    /* The two usual lengths, without a loop. */
    if (size >= 2 && bytes[0] >= 0xc2 && bytes[0] < 0xe0 && (bytes[1] & 0xc0) == 0x80) {
        *code = (bytes[0] & 0x1fU) << 6 | (bytes[1] & 0x3f);
        return 2;
    }
    if (size >= 3 && bytes[0] > 0xe0 && bytes[0] < 0xed && (bytes[1] & 0xc0) == 0x80 &&
        (bytes[2] & 0xc0) == 0x80) {
        *code = (bytes[0] & 0xfU) << 12 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3f);
        return 3;
    }
    size_t length = bs_utf8_length(bytes[0]);
    if (length > size || (bytes[0] & 0xc0) == 0x80 || bytes[0] >= 0xf8)
        return 0;
    *code = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Returns the sequence's length. */
static inline size_t bs_encode_utf8(uint32_t code, char *out) {
    static const uint8_t first_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(first_bits[length] | code);
    return length;
}

#endif
