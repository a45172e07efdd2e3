/* Keys from Java's arrays and strings.
 *
 * JNI's own UTF-8 has other bytes for U+0000 and beyond U+FFFF, and String.getBytes turns half of a
 * surrogate pair into '?'. Either would make another key than the tool's, or one key of two
 * strings. Here such a half is written as if it were a character, as the tool does for JSON. */
#include "native.h"

#include <stdlib.h>

static size_t put_character(uint32_t code, char *out) {
    static const uint8_t first_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(first_bits[length] | code);
    return length;
}

static size_t encode_any(const jchar *chars, size_t count, char *bytes) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = chars[i];
        if ((code & 0xfc00) == 0xd800 && i + 1 < count && (chars[i + 1] & 0xfc00) == 0xdc00)
            code = 0x10000 + ((code & 0x3ff) << 10 | (chars[++i] & 0x3ffU));
        size += put_character(code, bytes + size);
    }
    return size;
}

/* The compiler makes vector code of the loop for ASCII. */
size_t encode_chars(const jchar *restrict chars, size_t count, char *restrict bytes) {
    jchar all = 0;
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (char)chars[i];
        all |= chars[i];
    }
    return all < 0x80 ? count : encode_any(chars, count, bytes);
}

static char *make_room(size_t size, struct copy *copy) {
    copy->allocated = size <= sizeof copy->room ? NULL : malloc(size);
    return size <= sizeof copy->room ? copy->room : copy->allocated;
}

bool copy_bytes(JNIEnv *java, jbyteArray array, jsize length, struct copy *copy) {
    char *bytes = make_room((size_t)length, copy);
    if (bytes)
        (*java)->GetByteArrayRegion(java, array, 0, length, (jbyte *)bytes);
    copy->key = (bitsift_key){bytes, (size_t)length};
    return bytes != NULL;
}

bool copy_array(JNIEnv *java, jbyteArray array, struct copy *copy) {
    return copy_bytes(java, array, (*java)->GetArrayLength(java, array), copy);
}

bool copy_chars(JNIEnv *java, jcharArray array, struct copy *copy) {
    jsize length = (*java)->GetArrayLength(java, array);
    size_t count = (size_t)length;
    jchar *chars = (jchar *)make_room(count * (sizeof *chars + MOST_BYTES_OF_A_CHAR), copy);
    if (!chars)
        return false;
    (*java)->GetCharArrayRegion(java, array, 0, length, chars);
    char *bytes = (char *)(chars + count);
    copy->key = (bitsift_key){bytes, encode_chars(chars, count, bytes)};
    return true;
}

void release_copy(struct copy *copy) {
    if (copy->allocated)
        free(copy->allocated);
}

void split_keys(const char *text, const jint *ends, size_t count, bitsift_key *keys) {
    for (size_t i = 0, start = 0; i < count; start = (size_t)ends[i++])
        keys[i] = (bitsift_key){text + start, (size_t)ends[i] - start};
}

jbyteArray array_of(JNIEnv *java, bitsift_key key) {
    /* The JVM refuses the largest length as too large, which stands in for any larger. */
    jsize size = key.size < INT32_MAX ? (jsize)key.size : INT32_MAX;
    jbyteArray array = (*java)->NewByteArray(java, size);
    if (array)
        (*java)->SetByteArrayRegion(java, array, 0, size, key.data);
    return array;
}
