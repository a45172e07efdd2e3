#include "records/records.h"

#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void reset_records(struct records *records) {
    records->count = 0;
    records->header.data = NULL;
    records->line_ends = 0;
    records->may_hold_comments = false;
    records->shares_lines = false;
    reset_failure(&records->failure);
    records->aside_count = 0;
    records->reason_count = 0;
    reserve(&records->rewritten, 0);
    records->rewritten.size = 0;
    records->key_start = 0;
}

void reserve_records(struct records *records, size_t capacity) {
    if (capacity <= records->capacity)
        return;
    records->capacity = 2 * capacity;
    records->spans = resize(records->spans, records->capacity * sizeof *records->spans);
    records->own_keys = resize(records->own_keys, records->capacity * sizeof *records->own_keys);
    records->keys = records->own_keys;
}

void append_record(struct records *records, const char *start, const char *end) {
    reserve_records(records, records->count + 1);
    records->spans[records->count++] = span_between(start, end);
}

void free_records(struct records *records) {
    free(records->spans);
    free(records->own_keys);
    free(records->asides);
    free(records->rewritten.bytes);
    free(records->scratch.bytes);
}

size_t begin_keeping(struct records *records) {
    size_t count = records->count;
    records->count = 0;
    records->keys = records->own_keys;
    return count;
}

void set_aside(struct records *records, struct aside aside) {
    if (records->aside_count == records->aside_capacity) {
        records->aside_capacity = 2 * records->aside_capacity + 16;
        records->asides = resize(records->asides, records->aside_capacity * sizeof aside);
    }
    records->asides[records->aside_count++] = aside;
}

bool pass_over_invalid(struct records *records, bitsift_key span, bool skips_invalid) {
    if (!skips_invalid)
        return false;
    if (records->reason_count < SHOWN_INVALID_LINES)
        records->reasons[records->reason_count++] = records->failure;
    reset_failure(&records->failure);
    set_aside(records, (struct aside){.kind = ASIDE_INVALID, .span = span});
    return true;
}

void enlarge_room_for_keys(struct records *records, size_t size) {
    struct buffer *old = &records->rewritten;
    /* The keys that were kept point into it, and have to move with it. */
    struct buffer enlarged = {0};
    reserve(&enlarged, 2 * old->size + size);
    append(&enlarged, old->bytes, old->size);
    for (size_t i = 0; i < records->count; i++) {
        uintptr_t offset = (uintptr_t)records->own_keys[i].data - (uintptr_t)old->bytes;
        if (offset <= old->size)
            records->own_keys[i].data = enlarged.bytes + offset;
    }
    free(old->bytes);
    records->rewritten = enlarged;
}

bitsift_key without_spaces(bitsift_key span) {
    const char *start = span.data, *end = end_of(span);
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return span_between(start, end);
}
