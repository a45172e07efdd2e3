#include "batch.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void reserve(struct buffer *buffer, size_t capacity) {
    if (capacity <= buffer->capacity && buffer->bytes)
        return;
    buffer->capacity = capacity + capacity / 2;
    buffer->bytes = resize(buffer->bytes, buffer->capacity + BATCH_SLACK);
}

void reserve_records(struct batch *batch, size_t capacity) {
    if (capacity <= batch->capacity)
        return;
    capacity = batch->capacity = 2 * capacity;
    batch->lines = resize(batch->lines, capacity * sizeof *batch->lines);
    batch->trimmed = resize(batch->trimmed, capacity * sizeof *batch->trimmed);
    batch->hashes = resize(batch->hashes, capacity * sizeof *batch->hashes);
    batch->answers = resize(batch->answers, capacity);
}

void free_batch(struct batch *batch) {
    release_window(&batch->window);
    free(batch->input.bytes);
    free(batch->unquoted.bytes);
    free(batch->output.bytes);
    free(batch->lines);
    free(batch->trimmed);
    free(batch->hashes);
    free(batch->answers);
}

void fail_at_record(struct batch *batch, size_t index, int exit_status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(batch->failure.message, sizeof batch->failure.message, format, arguments);
    va_end(arguments);
    batch->failure.exit_status = exit_status;
    batch->failure.at = batch->lines[index].data;
    batch->count = index;
}

void fail_batch(struct batch *batch, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(batch->failure.message, sizeof batch->failure.message, format, arguments);
    va_end(arguments);
    batch->failure.exit_status = EXIT_ERROR;
    batch->failure.at = at;
    batch->count = 0;
}
