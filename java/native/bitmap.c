/* The calls on a bitmap. Java has made sure that no index is negative. */
#include "native.h"

#include <stdlib.h>

CALL(jlong, bitmapOf, jlong set) {
    return address_or_code(BITSIFT_OK, bitsift_bitmap_of(pointer_at(set)));
}

static uint64_t answer(const bitsift_bitmap *bitmap, jint question, uint64_t argument) {
    switch (question) {
    case OF_CALLS(GET):
        return bitsift_bitmap_get(bitmap, argument);
    case OF_CALLS(NEXT_SET):
        return bitsift_bitmap_next_set(bitmap, argument);
    case OF_CALLS(NEXT_CLEAR):
        return bitsift_bitmap_next_clear(bitmap, argument);
    case OF_CALLS(PREVIOUS_SET):
        return bitsift_bitmap_previous_set(bitmap, argument);
    case OF_CALLS(PREVIOUS_CLEAR):
        return bitsift_bitmap_previous_clear(bitmap, argument);
    case OF_CALLS(LENGTH):
        return bitsift_bitmap_length(bitmap);
    case OF_CALLS(COUNT):
        return bitsift_bitmap_count(bitmap);
    case OF_CALLS(RANK):
        return bitsift_bitmap_rank(bitmap, argument);
    case OF_CALLS(SELECT):
        return bitsift_bitmap_select(bitmap, argument);
    default:
        return (uint32_t)bitsift_bitmap_hash_code(bitmap);
    }
}

CALL(jlong, query, jlong bitmap, jint question, jlong argument) {
    return (jlong)answer(pointer_at(bitmap), question, (uint64_t)argument);
}

CALL(jint, editBit, jlong bitmap, jint edit, jlong index) {
    REQUIRE_STACK();
    if (edit == OF_CALLS(SET))
        return bitsift_bitmap_set(pointer_at(bitmap), (uint64_t)index);
    if (edit == OF_CALLS(CLEAR))
        return bitsift_bitmap_clear(pointer_at(bitmap), (uint64_t)index);
    return bitsift_bitmap_flip(pointer_at(bitmap), (uint64_t)index);
}

CALL(jint, editRange, jlong bitmap, jint edit, jlong from, jlong to) {
    REQUIRE_STACK();
    if (edit == OF_CALLS(SET))
        return bitsift_bitmap_set_range(pointer_at(bitmap), (uint64_t)from, (uint64_t)to);
    if (edit == OF_CALLS(CLEAR))
        return bitsift_bitmap_clear_range(pointer_at(bitmap), (uint64_t)from, (uint64_t)to);
    return bitsift_bitmap_flip_range(pointer_at(bitmap), (uint64_t)from, (uint64_t)to);
}

CALL(jint, combine, jlong bitmap, jint operation, jlong other) {
    REQUIRE_STACK();
    return bitsift_bitmap_combine(pointer_at(bitmap), (bitsift_operation)operation,
                                  pointer_at(other), NULL);
}

CALL(jint, compare, jlong bitmap, jint question, jlong other) {
    REQUIRE_STACK();
    if (question == OF_CALLS(EQUALS))
        return bitsift_bitmap_equals(pointer_at(bitmap), pointer_at(other));
    return bitsift_bitmap_intersects(pointer_at(bitmap), pointer_at(other));
}

/* The library makes these two as bitmaps on their own, but each of Java's lies in a set. */
static jint absorb(jlong bitmap, bitsift_status status, bitsift_bitmap *made) {
    if (status >= 0)
        status = bitsift_bitmap_combine(pointer_at(bitmap), BITSIFT_OR, made, NULL);
    bitsift_bitmap_free(made);
    return status;
}

CALL(jint, addSlice, jlong bitmap, jlong other, jlong from, jlong to) {
    REQUIRE_STACK();
    bitsift_bitmap *slice;
    bitsift_status status =
        bitsift_bitmap_slice(pointer_at(other), (uint64_t)from, (uint64_t)to, &slice);
    return absorb(bitmap, status, slice);
}

/* On a copy, as the library may read a word twice, and another thread may change the array. */
CALL(jint, addWords, jlong bitmap, jlongArray array, jint count) {
    REQUIRE_STACK();
    jlong *words = malloc((size_t)count * sizeof *words + 1);
    if (!words)
        return BITSIFT_ERROR_MEMORY;
    (*java)->GetLongArrayRegion(java, array, 0, count, words);
    bitsift_bitmap *made;
    bitsift_status status =
        bitsift_bitmap_from_words((uint64_t *)words, (size_t)count, NULL, &made);
    free(words);
    return absorb(bitmap, status, made);
}

CALL(jint, toWords, jlong bitmap, jlongArray array, jint count) {
    REQUIRE_STACK();
    uint64_t *words = (*java)->GetPrimitiveArrayCritical(java, array, NULL);
    if (!words)
        return BITSIFT_ERROR_MEMORY;
    bitsift_bitmap_to_words(pointer_at(bitmap), words, (size_t)count);
    (*java)->ReleasePrimitiveArrayCritical(java, array, words, 0);
    return BITSIFT_OK;
}

CALL(jint, list, jlong bitmap, jlong from, jlongArray array) {
    uint64_t indexes[OF_CALLS(MOST_BATCH_KEYS)];
    jint count = (jint)bitsift_bitmap_list(pointer_at(bitmap), (uint64_t)from, indexes,
                                           OF_CALLS(MOST_BATCH_KEYS));
    (*java)->SetLongArrayRegion(java, array, 0, count, (jlong *)indexes);
    return count;
}

CALL(jint, expect, jlong bitmap, jlong count) {
    REQUIRE_STACK();
    bitsift_bitmap_expect(pointer_at(bitmap), (uint64_t)count);
    return BITSIFT_OK;
}
