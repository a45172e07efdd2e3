/* UTF-16, which is Java's view of a string. This does not use iconv, which needs a descriptor for
 * each thread and loads a module from disk. A key must take only nanoseconds. */
#include "bitsift_front_ends.h"
#include "keys/keys.h"
#include "keys/utf8.h"

static size_t put_unit(char *out, size_t at, uint32_t unit) {
    out[at] = (char)(unit & 0xff);
    out[at + 1] = (char)(unit >> 8);
    return at + 2;
}

/* A Java string may have half of a surrogate pair, which comes here as if it were a character. */
static size_t decode(const uint8_t *bytes, size_t size, uint32_t *code) {
    if (size < 3 || bytes[0] != 0xed || (bytes[1] & 0xe0) != 0xa0 || (bytes[2] & 0xc0) != 0x80)
        return bs_decode_utf8(bytes, size, code);
    *code = 0xd000 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3f);
    return 3;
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

static size_t encode_any(const uint16_t *units, size_t count, char *key) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = units[i];
        if ((code & 0xfc00) == 0xd800 && i + 1 < count && (units[i + 1] & 0xfc00) == 0xdc00)
            code = 0x10000 + ((code & 0x3ff) << 10 | (units[++i] & 0x3ffU));
        size += bs_encode_utf8(code, key + size);
    }
    return size;
}

/* The compiler makes vector code of the loop for ASCII. */
size_t bitsift_key_of_utf16(const uint16_t *restrict units, size_t count, char *restrict key) {
    uint16_t all = 0;
    for (size_t i = 0; i < count; i++) {
        key[i] = (char)units[i];
        all |= units[i];
    }
    return all < 0x80 ? count : encode_any(units, count, key);
}
