/* What the functions behind bitsift.Calls share. That class says what each may trust. */
#ifndef JAVA_NATIVE_H
#define JAVA_NATIVE_H

#include "bitsift_front_ends.h"
#include <bitsift_Calls.h> /* javac writes it */

#include <errno.h>

/* Starts the definition of a method of bitsift.Calls. */
#define CALL(type, name, ...)                                                                      \
    JNIEXPORT type JNICALL Java_bitsift_Calls_##name(                                              \
        __attribute__((unused)) JNIEnv *java, __attribute__((unused)) jclass class, __VA_ARGS__)

/* A constant of that class. */
#define OF_CALLS(name) bitsift_Calls_##name

static inline void *pointer_at(jlong address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): Java has no pointers
}

static inline bitsift_info info_of(jlong set) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(pointer_at(set), &info);
    return info;
}

/* The JVM may change errno before Java code could ask for it, so it travels in the code. */
static inline jint code_of(bitsift_status status) {
    return status == BITSIFT_ERROR_IO ? (jint)(OF_CALLS(BELOW_ERRNO) - errno) : status;
}

static inline jlong address_or_code(bitsift_status status, const void *made) {
    return status < 0 ? code_of(status) : (jlong)(uintptr_t)made;
}

static inline jstring string_or_null(JNIEnv *java, const char *text) {
    return text ? (*java)->NewStringUTF(java, text) : NULL;
}

/* ---- stack.c ---- */

bool has_enough_stack(void);

/* For a function that returns a code, and calls more than the library's small functions. */
#define REQUIRE_STACK()                                                                            \
    do {                                                                                           \
        if (!has_enough_stack())                                                                   \
            return OF_CALLS(NO_STACK);                                                             \
    } while (0)

/* ---- fields.c ---- */

bitsift_options read_options(JNIEnv *java, jlongArray pairs);

/* ---- text.c: keys from Java's arrays ---- */

/* A key that the collector cannot move. */
struct copy {
    bitsift_key key;
    char *allocated;
    _Alignas(jchar) char room[1536];
};

/* Each is false if memory has run out. Otherwise release_copy must follow. */
bool copy_bytes(JNIEnv *java, jbyteArray array, jsize length, struct copy *copy);
bool copy_array(JNIEnv *java, jbyteArray array, struct copy *copy);
bool copy_chars(JNIEnv *java, jcharArray array, struct copy *copy);
void release_copy(struct copy *copy);

/* For keys that lie side by side in `text`. */
void split_keys(const char *text, const jint *ends, size_t count, bitsift_key *keys);

/* NULL with an exception. */
jbyteArray array_of(JNIEnv *java, bitsift_key key);

#endif
