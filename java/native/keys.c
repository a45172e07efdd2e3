/* The calls for one key. */
#include "native.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bitsift_status apply(bitsift_set *set, jint action, bitsift_key key) {
    switch (action) {
    case OF_CALLS(LOOK_UP):
        return bitsift_may_contain(set, key.data, key.size);
    case OF_CALLS(ADD):
        return bitsift_add(set, key.data, key.size);
    case OF_CALLS(ADD_IF_NEW):
        return bitsift_add_if_new(set, key.data, key.size);
    case OF_CALLS(REMOVE):
        return bitsift_remove(set, key.data, key.size);
    case OF_CALLS(ALLOW):
        return bitsift_allow(set, key.data, key.size);
    default:
        return bitsift_unallow(set, key.data, key.size);
    }
}

CALL(jlong, addressOf, jobject direct) {
    return address_or_code(BITSIFT_OK, (*java)->GetDirectBufferAddress(java, direct));
}

CALL(jint, onString, jlong set, jint action, jlong chars, jint length) {
    REQUIRE_STACK();
    char bytes[OF_CALLS(MOST_ROOM_CHARS) * BITSIFT_MOST_BYTES_OF_A_UNIT];
    bitsift_key key = {bytes, bitsift_key_of_utf16(pointer_at(chars), (size_t)length, bytes)};
    return code_of(apply(pointer_at(set), action, key));
}

CALL(jint, onBytes, jlong set, jint action, jbyteArray key, jint length) {
    REQUIRE_STACK();
    struct copy copy;
    if (!copy_bytes(java, key, length, &copy))
        return BITSIFT_ERROR_MEMORY;
    jint code = code_of(apply(pointer_at(set), action, copy.key));
    release_copy(&copy);
    return code;
}

CALL(jint, onLong, jlong set, jint action, jlong key) {
    REQUIRE_STACK();
    if (action == OF_CALLS(LOOK_UP))
        return code_of(bitsift_may_contain_int(pointer_at(set), key));
    if (action == OF_CALLS(ADD))
        return code_of(bitsift_add_int(pointer_at(set), key));
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRId64, key);
    return code_of(apply(pointer_at(set), action, (bitsift_key){digits, (size_t)size}));
}

CALL(jbyteArray, encode, jcharArray key) {
    struct copy copy;
    if (!copy_chars(java, key, &copy))
        return NULL;
    jbyteArray bytes = array_of(java, copy.key);
    release_copy(&copy);
    return bytes;
}

static bitsift_key_use use_for(jint action) {
    if (action == OF_CALLS(REMOVE))
        return BITSIFT_TO_REMOVE;
    if (action == OF_CALLS(ALLOW))
        return BITSIFT_TO_ALLOW;
    return action == OF_CALLS(UNALLOW) ? BITSIFT_TO_UNALLOW : BITSIFT_TO_ADD;
}

CALL(jstring, flaw, jlong set, jint action, jbyteArray key) {
    struct copy copy;
    if (!copy_array(java, key, &copy))
        return NULL;
    bitsift_info info = info_of(set);
    const char *flaw =
        bitsift_key_flaw(info.keys, info.flags, use_for(action), copy.key.data, copy.key.size);
    release_copy(&copy);
    return string_or_null(java, flaw);
}

struct listing {
    JNIEnv *java;
    jobject list;
    jmethodID add;
};

static bitsift_status append_key(void *context, bitsift_key key) {
    const struct listing *listing = context;
    JNIEnv *java = listing->java;
    jbyteArray bytes = array_of(java, key);
    if (!bytes)
        return BITSIFT_ERROR_MEMORY;
    (*java)->CallBooleanMethod(java, listing->list, listing->add, bytes);
    (*java)->DeleteLocalRef(java, bytes);
    return (*java)->ExceptionCheck(java) ? BITSIFT_ERROR_MEMORY : BITSIFT_OK;
}

CALL(jint, listAllowed, jlong set, jobject list) {
    REQUIRE_STACK();
    jmethodID add = (*java)->GetMethodID(java, (*java)->GetObjectClass(java, list), "add",
                                         "(Ljava/lang/Object;)Z");
    if (!add)
        return BITSIFT_ERROR_MEMORY;
    return code_of(
        bitsift_list_allowed(pointer_at(set), append_key, &(struct listing){java, list, add}));
}

static jlong cut_repeats(JNIEnv *java, bitsift_set *set, bitsift_key text, jbyteArray result) {
    size_t size = 0;
    jbyte *rest = malloc(text.size + 1);
    if (!rest)
        return BITSIFT_ERROR_MEMORY;
    jint code = code_of(bitsift_cut_repeats(set, text.data, text.size, rest, &size));
    if (code == BITSIFT_YES)
        (*java)->SetByteArrayRegion(java, result, 0, (jsize)size, rest);
    free(rest);
    return code == BITSIFT_YES ? (jlong)size + 1 : code;
}

CALL(jlong, cutRepeats, jlong set, jbyteArray text) {
    REQUIRE_STACK();
    struct copy copy;
    if (!copy_array(java, text, &copy))
        return BITSIFT_ERROR_MEMORY;
    jlong result = cut_repeats(java, pointer_at(set), copy.key, text);
    release_copy(&copy);
    return result;
}
