/* A set's life, and the calls on a whole one. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

CALL(jlong, create, jlongArray pairs) {
    REQUIRE_STACK();
    bitsift_options options = read_options(java, pairs);
    bitsift_set *set;
    bitsift_status status = bitsift_create(&options, &set);
    return address_or_code(status, set);
}

CALL(jlong, copy, jlong set) {
    REQUIRE_STACK();
    bitsift_set *copy;
    bitsift_status status = bitsift_copy(pointer_at(set), &copy);
    return address_or_code(status, copy);
}

CALL(void, free, jlong set) {
    bitsift_free(pointer_at(set));
}

CALL(jint, clear, jlong set) {
    REQUIRE_STACK();
    return code_of(bitsift_clear(pointer_at(set)));
}

CALL(jint, merge, jlong set, jlong other) {
    REQUIRE_STACK();
    return code_of(bitsift_merge(pointer_at(set), pointer_at(other)));
}

CALL(jstring, mergeObstacle, jlong set, jlong other) {
    if (has_enough_stack())
        return string_or_null(java, bitsift_merge_obstacle(pointer_at(set), pointer_at(other)));
    jclass error = (*java)->FindClass(java, "java/lang/StackOverflowError");
    if (error)
        (*java)->ThrowNew(java, error, NULL);
    return NULL;
}

CALL(jlong, bytes, jlong set) {
    return (jlong)info_of(set).bytes;
}

/* Guava's own figure where there is one. */
CALL(jlong, count, jlong set) {
    REQUIRE_STACK();
    bitsift_info info = info_of(set);
    uint64_t count = info.count;
    bool is_guavas = bitsift_abilities(info.structure) & BITSIFT_MATCHES_GUAVA;
    bitsift_status status = is_guavas ? bitsift_approximate_count(pointer_at(set), &count) : 0;
    return status < 0 && status != BITSIFT_ERROR_FULL ? code_of(status) : (jlong)count;
}

CALL(jlong, measureRate, jlong set) {
    REQUIRE_STACK();
    double fill;
    bitsift_value value;
    bitsift_status status = bitsift_measure(pointer_at(set), &fill, &value.rate);
    return status < 0 ? code_of(status) : (jlong)value.number;
}

CALL(void, tellTime, jlong set, jlong milliseconds) {
    bitsift_tell_time(pointer_at(set), (uint64_t)milliseconds);
}

enum { PIECE_BYTES = 16 << 20 };

static bitsift_status compare_pieces(const bitsift_set *set, const bitsift_set *other,
                                     uint64_t total, size_t piece, char *room) {
    for (uint64_t offset = 0; offset < total; offset += piece) {
        size_t size = total - offset < piece ? total - offset : piece;
        bitsift_status status = bitsift_save_part(set, offset, room, size);
        if (status >= 0)
            status = bitsift_save_part(other, offset, room + piece, size);
        if (status < 0 || memcmp(room, room + piece, size) != 0)
            return status < 0 ? status : BITSIFT_NO;
    }
    return BITSIFT_YES;
}

CALL(jint, saveAlike, jlong set, jlong other) {
    REQUIRE_STACK();
    uint64_t total = bitsift_saved_size(pointer_at(set));
    if (total != bitsift_saved_size(pointer_at(other)))
        return BITSIFT_NO;
    size_t piece = total < PIECE_BYTES ? total : PIECE_BYTES;
    char *room = malloc(2 * piece + 1);
    if (!room)
        return BITSIFT_ERROR_MEMORY;
    jint code = code_of(compare_pieces(pointer_at(set), pointer_at(other), total, piece, room));
    free(room);
    return code;
}
