/* Options, info and statuses, by the library's own lists of them. */
#include "native.h"

#include <stdio.h>
#include <string.h>

enum { MOST_INFO_FIELDS = 128 };

static const bitsift_field *field_in(jint table, jint index) {
    return (table == OF_CALLS(OPTION_FIELDS) ? bitsift_option_field
                                             : bitsift_info_field)((size_t)index);
}

CALL(jstring, fieldName, jint table, jint index) {
    return string_or_null(java, field_in(table, index) ? field_in(table, index)->name : NULL);
}

CALL(jint, fieldType, jint table, jint index) {
    return (jint)field_in(table, index)->type;
}

CALL(jstring, fieldWord, jint table, jint index, jint value) {
    return string_or_null(java, field_in(table, index)->word((unsigned)value));
}

CALL(jlongArray, describe, jlong set) {
    bitsift_info info = info_of(set);
    jlong values[MOST_INFO_FIELDS];
    jsize count = 0;
    for (; count < MOST_INFO_FIELDS && bitsift_info_field((size_t)count); count++)
        values[count] = (jlong)bitsift_get_field(bitsift_info_field((size_t)count), &info).number;
    jlongArray array = (*java)->NewLongArray(java, count);
    if (array)
        (*java)->SetLongArrayRegion(java, array, 0, count, values);
    return array;
}

static uint32_t flag_at(jlong index) {
    if (index == OF_CALLS(OVERFILL))
        return BITSIFT_OVERFILL;
    return index == OF_CALLS(WRITE) ? BITSIFT_WRITE : BITSIFT_CREATE;
}

/* `asks` gets those of enum bitsift_ask. The types of Java's methods make every value fit. */
static bitsift_options read_pairs(JNIEnv *java, jlongArray pairs, uint32_t *asks) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    for (jsize i = 0, length = (*java)->GetArrayLength(java, pairs); i < length; i += 2) {
        jlong pair[2];
        (*java)->GetLongArrayRegion(java, pairs, i, 2, pair);
        if (pair[0] < 0) {
            options.flags = (options.flags & ~flag_at(pair[0])) | (pair[1] ? flag_at(pair[0]) : 0);
            continue;
        }
        const bitsift_field *field = bitsift_option_field((size_t)pair[0]);
        bitsift_set_field(field, &options, (bitsift_value){.number = (uint64_t)pair[1]});
        *asks |= strcmp(field->name, "structure") == 0 ? BITSIFT_ASKS_STRUCTURE : 0;
        *asks |= strcmp(field->name, "keys") == 0 ? BITSIFT_ASKS_KEYS : 0;
        *asks |= strcmp(field->name, "seed") == 0 ? BITSIFT_ASKS_SEED : 0;
    }
    return options;
}

bitsift_options read_options(JNIEnv *java, jlongArray pairs) {
    return read_pairs(java, pairs, &(uint32_t){0});
}

CALL(jstring, refusal, jlongArray pairs) {
    bitsift_options options = read_options(java, pairs);
    bitsift_refusal refusal = bitsift_check_options(&options);
    if (!refusal.reason)
        return NULL;
    char text[256];
    (void)snprintf(text, sizeof text, "%s %s", refusal.option, refusal.text);
    return string_or_null(java, text);
}

/* Only a cap or bits can give such a rate, and a plan takes longer than to make a small filter. */
CALL(jdouble, unchosenRate, jlongArray pairs) {
    bitsift_options options = read_options(java, pairs);
    bitsift_info plan = BITSIFT_INFO_INIT;
    bool has_plan = (options.max_bytes || options.bits) && bitsift_plan(&options, &plan) >= 0;
    return has_plan ? plan.unchosen_rate : 0;
}

CALL(jstring, contradiction, jlong set, jlongArray pairs) {
    uint32_t asks = 0;
    bitsift_options options = read_pairs(java, pairs, &asks);
    bitsift_info info = info_of(set);
    return string_or_null(java, bitsift_find_contradiction(&options, asks, &info));
}

CALL(jbyteArray, statusBytes, jint code) {
    const char *text = bitsift_status_text(code);
    if (code == OF_CALLS(NO_STACK))
        text = "too little of the thread's stack is left";
    else if (code <= OF_CALLS(BELOW_ERRNO))
        text = strerror((int)(OF_CALLS(BELOW_ERRNO) - code));
    return array_of(java, (bitsift_key){text, strlen(text)});
}
