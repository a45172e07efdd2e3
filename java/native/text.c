/* Keys from Java's arrays. */
#include "native.h"

#include <stdlib.h>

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
    jchar *chars = (jchar *)make_room(count * (sizeof *chars + BITSIFT_MOST_BYTES_OF_A_UNIT), copy);
    if (!chars)
        return false;
    (*java)->GetCharArrayRegion(java, array, 0, length, chars);
    char *bytes = (char *)(chars + count);
    copy->key = (bitsift_key){bytes, bitsift_key_of_utf16(chars, count, bytes)};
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
