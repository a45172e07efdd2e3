/* Sets in files, and in Java's streams. */
#include "native.h"

#include <string.h>

/* ---- Files. Java waits for another writer itself. ---- */

/* A program for Guava saves by writing over its file, which would take the rest of the set. */
static bitsift_status loaded(const bitsift_set *set, bitsift_status status) {
    bitsift_status loading = status < 0 ? status : bitsift_read_all(set);
    return loading < 0 ? loading : status;
}

CALL(jlong, open, jbyteArray path, jlongArray pairs) {
    REQUIRE_STACK();
    bitsift_options options = read_options(java, pairs);
    options.flags |= BITSIFT_NO_WAIT;
    struct copy name;
    if (!copy_array(java, path, &name))
        return BITSIFT_ERROR_MEMORY;
    bitsift_set *set;
    bitsift_status status = bitsift_open(name.key.data, &options, &set);
    jlong result = address_or_code(loaded(set, status), set);
    if (result < 0)
        bitsift_free(set);
    release_copy(&name);
    return result;
}

CALL(jint, save, jlong set, jbyteArray path, jboolean replaces) {
    REQUIRE_STACK();
    struct copy name;
    if (!copy_array(java, path, &name))
        return BITSIFT_ERROR_MEMORY;
    uint32_t flags = BITSIFT_NO_WAIT | (replaces ? BITSIFT_REPLACE : 0);
    jint code = code_of(bitsift_save_file(pointer_at(set), name.key.data, flags));
    release_copy(&name);
    return code;
}

CALL(jint, commit, jlong set) {
    REQUIRE_STACK();
    return code_of(bitsift_commit(pointer_at(set)));
}

CALL(jint, rollback, jlong set) {
    REQUIRE_STACK();
    return code_of(loaded(pointer_at(set), bitsift_rollback(pointer_at(set))));
}

CALL(jint, refresh, jlong set) {
    REQUIRE_STACK();
    return code_of(loaded(pointer_at(set), bitsift_refresh(pointer_at(set))));
}

CALL(jboolean, hasUncommitted, jlong set) {
    return bitsift_has_uncommitted(pointer_at(set));
}

/* ---- Streams. The user's stream sees only an array of Java's, which it may keep. ---- */

enum { BUFFER_BYTES = 1 << 16 };

struct java_stream {
    JNIEnv *java;
    jobject object;
    jmethodID method;
    jbyteArray buffer;
};

/* False with an exception. */
static bool begin_stream(struct java_stream *stream, const char *method, const char *signature) {
    JNIEnv *java = stream->java;
    jclass class = (*java)->GetObjectClass(java, stream->object);
    stream->method = (*java)->GetMethodID(java, class, method, signature);
    stream->buffer = stream->method ? (*java)->NewByteArray(java, BUFFER_BYTES) : NULL;
    return stream->buffer != NULL;
}

/* After an exception these two only fail, and Java then throws that in place of any result. */
static ptrdiff_t read_stream(void *context, void *bytes, size_t size) {
    const struct java_stream *stream = context;
    JNIEnv *java = stream->java;
    jint wanted = size < BUFFER_BYTES ? (jint)size : BUFFER_BYTES;
    if ((*java)->ExceptionCheck(java))
        return -1;
    jint got =
        (*java)->CallIntMethod(java, stream->object, stream->method, stream->buffer, 0, wanted);
    errno = EIO;
    if ((*java)->ExceptionCheck(java) || got < 0 || got > wanted)
        return -1;
    (*java)->GetByteArrayRegion(java, stream->buffer, 0, got, bytes);
    return got;
}

static ptrdiff_t write_stream(void *context, const void *bytes, size_t size) {
    const struct java_stream *stream = context;
    JNIEnv *java = stream->java;
    jint count = size < BUFFER_BYTES ? (jint)size : BUFFER_BYTES;
    if ((*java)->ExceptionCheck(java))
        return -1;
    (*java)->SetByteArrayRegion(java, stream->buffer, 0, count, bytes);
    (*java)->CallVoidMethod(java, stream->object, stream->method, stream->buffer, 0, count);
    errno = EIO;
    return (*java)->ExceptionCheck(java) ? -1 : count;
}

static const bitsift_format own_format = {.read = bitsift_load, .write = bitsift_save};

static const bitsift_format *format_named(JNIEnv *java, jstring string) {
    char name[32] = {0};
    (*java)->GetStringUTFRegion(java, string, 0, (*java)->GetStringLength(java, string), name);
    for (size_t i = 0; i < BITSIFT_FORMAT_COUNT; i++)
        if (strcmp(bitsift_formats[i].name, name) == 0)
            return &bitsift_formats[i];
    return &own_format;
}

CALL(jlong, read, jstring name, jobject in, jlongArray pairs) {
    REQUIRE_STACK();
    const bitsift_format *format = format_named(java, name);
    bitsift_options options = read_options(java, pairs);
    struct java_stream stream = {.java = java, .object = in};
    if (!begin_stream(&stream, "readNBytes", "([BII)I"))
        return BITSIFT_ERROR_MEMORY;
    bitsift_set *set;
    bitsift_status status =
        format->read(&(bitsift_stream){.read = read_stream, .context = &stream}, &options, &set);
    return address_or_code(status, set);
}

CALL(jint, write, jlong set, jstring name, jobject out) {
    REQUIRE_STACK();
    const bitsift_format *format = format_named(java, name);
    struct java_stream stream = {.java = java, .object = out};
    if (!begin_stream(&stream, "write", "([BII)V"))
        return BITSIFT_ERROR_MEMORY;
    return code_of(format->write(pointer_at(set),
                                 &(bitsift_stream){.write = write_stream, .context = &stream}));
}

CALL(jstring, exportObstacle, jlong set, jstring name) {
    const bitsift_format *format = format_named(java, name);
    return string_or_null(
        java, format == &own_format ? NULL : bitsift_export_obstacle(pointer_at(set), format));
}
