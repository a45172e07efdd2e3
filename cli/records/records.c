#include "records/records.h"

#include "common/memory.h"

#include <stdlib.h>

void reserve_records(struct records *records, size_t capacity) {
    if (capacity <= records->capacity)
        return;
    records->capacity = 2 * capacity;
    records->spans = resize(records->spans, records->capacity * sizeof *records->spans);
    records->own_keys = resize(records->own_keys, records->capacity * sizeof *records->own_keys);
}

void append_record(struct records *records, const char *start, const char *end) {
    reserve_records(records, records->count + 1);
    records->spans[records->count++] = (bitsift_key){start, (size_t)(end - start)};
}

void free_records(struct records *records) {
    free(records->spans);
    free(records->own_keys);
    free(records->rewritten.bytes);
}
