/* The calls for many keys. Java's arrays are copied first, because the collector would have to wait
 * for any that the library read in place, and the library may wait for a disk. */
#include "native.h"

#include <stdlib.h>

enum { MOST_KEYS = OF_CALLS(MOST_BATCH_KEYS) };

struct outcome {
    jint code;
    size_t done;
    uint8_t answers[MOST_KEYS];
};

static jlong result_of(jint code, size_t done) {
    return (jlong)(done << 32 | (uint32_t)code);
}

static jlong deliver(JNIEnv *java, const struct outcome *outcome, jbooleanArray answers,
                     jint first) {
    (*java)->SetBooleanArrayRegion(java, answers, first, (jsize)outcome->done, outcome->answers);
    return result_of(outcome->code, outcome->done);
}

static void note_lookup(bitsift_status status, size_t count, struct outcome *outcome) {
    outcome->code = code_of(status);
    outcome->done = status < 0 ? 0 : count;
}

static jlong send_keys(JNIEnv *java, bitsift_set *set, jint action, const bitsift_key *keys,
                       size_t count, jbooleanArray answers, jint first) {
    struct outcome outcome = {0};
    if (action == OF_CALLS(LOOK_UP))
        note_lookup(bitsift_may_contain_batch(set, keys, count, outcome.answers), count, &outcome);
    else if (action == OF_CALLS(VET))
        outcome.code = code_of(bitsift_vet_batch(set, BITSIFT_TO_ADD, keys, count, &outcome.done));
    else
        outcome.code = code_of(bitsift_add_batch(set, keys, count, outcome.answers, &outcome.done));
    return deliver(java, &outcome, answers, first);
}

/* Gives the last of them. */
static size_t read_ends(JNIEnv *java, jintArray array, jint count, jint *ends) {
    (*java)->GetIntArrayRegion(java, array, 0, count, ends);
    return count ? (size_t)ends[count - 1] : 0;
}

static void encode_keys(const jchar *chars, const jint *ends, size_t count, char *bytes,
                        bitsift_key *keys) {
    for (size_t i = 0, start = 0; i < count; start = (size_t)ends[i++]) {
        keys[i] = (bitsift_key){
            bytes, bitsift_key_of_utf16(chars + start, (size_t)ends[i] - start, bytes)};
        bytes += keys[i].size;
    }
}

CALL(jlong, onStrings, jlong set, jint action, jcharArray text, jintArray ends_array, jint count,
     jbooleanArray answers, jint first) {
    if (!has_enough_stack())
        return result_of(OF_CALLS(NO_STACK), 0);
    jint ends[MOST_KEYS];
    bitsift_key keys[MOST_KEYS];
    char *bytes =
        malloc(read_ends(java, ends_array, count, ends) * BITSIFT_MOST_BYTES_OF_A_UNIT + 1);
    jchar *chars = bytes ? (*java)->GetPrimitiveArrayCritical(java, text, NULL) : NULL;
    jlong result = result_of(BITSIFT_ERROR_MEMORY, 0);
    if (chars) {
        encode_keys(chars, ends, (size_t)count, bytes, keys);
        (*java)->ReleasePrimitiveArrayCritical(java, text, chars, JNI_ABORT);
        result = send_keys(java, pointer_at(set), action, keys, (size_t)count, answers, first);
    }
    free(bytes);
    return result;
}

CALL(jlong, onByteArrays, jlong set, jint action, jbyteArray text, jintArray ends_array, jint count,
     jbooleanArray answers, jint first) {
    if (!has_enough_stack())
        return result_of(OF_CALLS(NO_STACK), 0);
    jint ends[MOST_KEYS];
    bitsift_key keys[MOST_KEYS];
    struct copy copy;
    if (!copy_bytes(java, text, (jsize)read_ends(java, ends_array, count, ends), &copy))
        return result_of(BITSIFT_ERROR_MEMORY, 0);
    split_keys(copy.key.data, ends, (size_t)count, keys);
    jlong result = send_keys(java, pointer_at(set), action, keys, (size_t)count, answers, first);
    release_copy(&copy);
    return result;
}

CALL(jlong, onLongs, jlong address, jint action, jlongArray array, jint length,
     jbooleanArray answers, jint first) {
    if (!has_enough_stack())
        return result_of(OF_CALLS(NO_STACK), 0);
    bitsift_set *set = pointer_at(address);
    size_t count = (size_t)length;
    jlong keys[MOST_KEYS];
    struct outcome outcome = {0};
    (*java)->GetLongArrayRegion(java, array, first, length, keys);
    if (action == OF_CALLS(LOOK_UP))
        note_lookup(bitsift_may_contain_int_batch(set, keys, count, outcome.answers), count,
                    &outcome);
    else
        outcome.code =
            code_of(bitsift_add_int_batch(set, keys, count, outcome.answers, &outcome.done));
    return deliver(java, &outcome, answers, first);
}
