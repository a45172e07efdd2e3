#include "records/records.h"

#include "common/memory.h"

#include <ctype.h>

static void release_outgrown(struct records *records) {
    for (size_t i = 0; i < records->outgrown.size / sizeof(char *); i++)
        release(((char **)records->outgrown.bytes)[i]);
    records->outgrown.size = 0;
}

void reset_records(struct records *records) {
    records->count = records->key_count = 0;
    records->key_ends = NULL;
    records->added_keys.size = records->ends.size = 0;
    records->header.data = NULL;
    records->line_ends = 0;
    records->may_hold_comments = false;
    reset_failure(&records->failure);
    records->aside_count = 0;
    records->reason_count = 0;
    release_outgrown(records);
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
    release(records->spans);
    release(records->own_keys);
    release(records->asides);
    release(records->added_keys.bytes);
    release(records->earlier_keys.bytes);
    release(records->ends.bytes);
    release_outgrown(records);
    release(records->outgrown.bytes);
    release(records->rewritten.bytes);
    release(records->scratch.bytes);
}

size_t begin_keeping(struct records *records) {
    size_t count = records->count;
    records->count = 0;
    records->keys = records->own_keys;
    return count;
}

void end_keys_of_record(struct records *records) {
    size_t end = records->added_keys.size / sizeof(bitsift_key);
    append(&records->ends, &end, sizeof end);
}

void count_keys(struct records *records) {
    records->key_ends = records->ends.size ? (const size_t *)records->ends.bytes : NULL;
    if (records->key_ends)
        records->keys = (const bitsift_key *)records->added_keys.bytes;
    records->key_count = start_of_keys(records, records->count);
}

void remove_marked_records(struct records *records) {
    const bitsift_key *old_keys = records->keys;
    size_t *ends = (size_t *)records->key_ends, kept = 0, kept_keys = 0;
    bitsift_key *keys = ends ? (bitsift_key *)records->added_keys.bytes : records->own_keys;
    for (size_t i = 0, start = 0, end; i < records->count; i++, start = end) {
        end = start_of_keys(records, i + 1);
        if (!records->spans[i].data)
            continue;
        for (size_t key = start; key < end; key++)
            keys[kept_keys++] = old_keys[key];
        if (ends)
            ends[kept] = kept_keys;
        records->spans[kept++] = records->spans[i];
    }
    records->count = kept;
    records->keys = keys;
    records->key_count = kept_keys;
}

size_t record_of_key(const struct records *records, size_t key) {
    if (!records->key_ends)
        return key;
    size_t first = 0, end = records->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (records->key_ends[middle] <= key)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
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

/* Only the key that is being written moves. */
void enlarge_room_for_keys(struct records *records, size_t size) {
    struct buffer old = records->rewritten, enlarged = {0};
    reserve(&enlarged, 2 * old.capacity + size);
    append(&enlarged, old.bytes + records->key_start, old.size - records->key_start);
    append(&records->outgrown, &old.bytes, sizeof old.bytes);
    records->rewritten = enlarged;
    records->key_start = 0;
}

bitsift_key without_spaces(bitsift_key span) {
    const char *start = span.data, *end = end_of(span);
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return span_between(start, end);
}
