/* UTF-16, which is Java's view of a string. This does not use iconv, which needs a descriptor for
 * each thread and loads a module from disk. A key must take only nanoseconds. */
#include "keys/keys.h"

static size_t sequence_length(uint8_t first_byte) {
    if (first_byte < 0x80)
        return 1;
    if (first_byte < 0xe0)
        return 2;
    return first_byte < 0xf0 ? 3 : 4;
}

/* Returns the sequence's length, or 0 if it is not valid UTF-8. */
static size_t decode(const uint8_t *bytes, size_t size, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = sequence_length(bytes[0]);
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

static size_t put_unit(char *out, size_t at, uint32_t unit) {
    out[at] = (char)(unit & 0xff);
    out[at + 1] = (char)(unit >> 8);
    return at + 2;
}

bitsift_status bs_to_utf16(bitsift_key key, struct bs_scratch *scratch, bitsift_key *units) {
    char *out = bs_scratch_reserve(scratch, 2 * key.size);
    if (!out)
        return BITSIFT_ERROR_MEMORY;
    size_t size = 0;
    for (size_t at = 0, length; at < key.size; at += length) {
        uint32_t code;
        length = decode((const uint8_t *)key.data + at, key.size - at, &code);
        if (!length)
            return BITSIFT_ERROR_KEY;
        if (code >= 0x10000) {
            size = put_unit(out, size, 0xd800 + ((code - 0x10000) >> 10));
            code = 0xdc00 + (code & 0x3ff);
        }
        size = put_unit(out, size, code);
    }
    *units = (bitsift_key){out, size};
    return BITSIFT_OK;
}
