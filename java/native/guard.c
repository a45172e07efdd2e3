/* The calls on a guard. */
#include "native.h"

#include <stdlib.h>

/* Java keeps a ticket as longs. */
union ticket {
    bitsift_guard_ticket ticket;
    jlong longs[OF_CALLS(TICKET_LONGS)];
};

_Static_assert(sizeof(union ticket) == OF_CALLS(TICKET_LONGS) * sizeof(jlong), "it must fit");

CALL(jlong, createGuard, jlong set, jint most_misses) {
    REQUIRE_STACK();
    bitsift_guard *guard;
    bitsift_status status = bitsift_guard_create(pointer_at(set), (size_t)most_misses, &guard);
    return address_or_code(status, guard);
}

CALL(void, freeGuard, jlong guard) {
    bitsift_guard_free(pointer_at(guard));
}

CALL(jint, beginLookup, jlong guard, jbyteArray key_array, jbyteArray spelling_array,
     jlongArray ticket_array) {
    REQUIRE_STACK();
    struct copy key, spelling;
    if (!copy_array(java, key_array, &key))
        return BITSIFT_ERROR_MEMORY;
    bool is_spelled = spelling_array && copy_array(java, spelling_array, &spelling);
    union ticket ticket = {0};
    bitsift_status status =
        bitsift_guard_begin_as(pointer_at(guard), key.key.data, key.key.size,
                               is_spelled ? &spelling.key : NULL, &ticket.ticket);
    (*java)->SetLongArrayRegion(java, ticket_array, 0, OF_CALLS(TICKET_LONGS), ticket.longs);
    if (is_spelled)
        release_copy(&spelling);
    release_copy(&key);
    return status;
}

CALL(jint, endLookup, jlong guard, jbyteArray spelling_array, jlongArray ticket_array,
     jboolean was_found) {
    REQUIRE_STACK();
    struct copy spelling;
    if (!copy_array(java, spelling_array, &spelling))
        return BITSIFT_ERROR_MEMORY;
    union ticket ticket;
    (*java)->GetLongArrayRegion(java, ticket_array, 0, OF_CALLS(TICKET_LONGS), ticket.longs);
    bitsift_guard_end(pointer_at(guard), spelling.key.data, spelling.key.size, &ticket.ticket,
                      was_found ? BITSIFT_YES : BITSIFT_NO);
    release_copy(&spelling);
    return BITSIFT_OK;
}

static jlong begin_insert(JNIEnv *java, bitsift_guard *guard, const char *text,
                          jintArray ends_array) {
    jsize count = (*java)->GetArrayLength(java, ends_array);
    bitsift_key *keys = malloc((size_t)count * (sizeof *keys + sizeof(jint)) + 1);
    if (!keys)
        return BITSIFT_ERROR_MEMORY;
    jint *ends = (jint *)(keys + count);
    (*java)->GetIntArrayRegion(java, ends_array, 0, count, ends);
    split_keys(text, ends, (size_t)count, keys);
    bitsift_guard_insert *insert;
    bitsift_status status = bitsift_guard_begin_insert(guard, keys, (size_t)count, &insert);
    jlong result = address_or_code(status, insert);
    free(keys);
    return result;
}

CALL(jlong, beginInsert, jlong guard, jbyteArray text_array, jintArray ends) {
    REQUIRE_STACK();
    struct copy text;
    if (!copy_array(java, text_array, &text))
        return BITSIFT_ERROR_MEMORY;
    jlong result = begin_insert(java, pointer_at(guard), text.key.data, ends);
    release_copy(&text);
    return result;
}

CALL(void, endInsert, jlong guard, jlong insert) {
    bitsift_guard_end_insert(pointer_at(guard), pointer_at(insert));
}

CALL(jint, removeGuarded, jlong guard, jbyteArray array) {
    REQUIRE_STACK();
    struct copy key;
    if (!copy_array(java, array, &key))
        return BITSIFT_ERROR_MEMORY;
    jint code = code_of(bitsift_guard_remove(pointer_at(guard), key.key.data, key.key.size));
    release_copy(&key);
    return code;
}

/* Java reads the database only after this, so the draft may always start empty. */
CALL(jlong, beginRebuild, jlong guard) {
    uint64_t mark;
    bitsift_guard_begin_rebuild(pointer_at(guard), &mark);
    return (jlong)mark;
}

CALL(jint, endRebuild, jlong guard, jlong mark, jlong draft) {
    REQUIRE_STACK();
    return code_of(bitsift_guard_end_rebuild(pointer_at(guard), (uint64_t)mark, pointer_at(draft)));
}

CALL(void, giveUpRebuild, jlong guard, jlong mark) {
    bitsift_guard_end_rebuild(pointer_at(guard), (uint64_t)mark, NULL);
}

CALL(jint, forget, jlong guard) {
    bitsift_guard_forget(pointer_at(guard));
    return BITSIFT_OK;
}

CALL(jint, describeGuard, jlong guard, jlongArray array) {
    REQUIRE_STACK();
    bitsift_guard_counts counts = bitsift_guard_describe(pointer_at(guard));
    uint64_t all[] = {counts.blocked, counts.remembered, counts.leaked, counts.found, 0};
    jint code = code_of(bitsift_guard_doubt(pointer_at(guard), &all[4]));
    (*java)->SetLongArrayRegion(java, array, 0, sizeof all / sizeof *all, (jlong *)all);
    return code;
}
