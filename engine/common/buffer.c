#include "common/buffer.h"

#include <string.h>

void reserve(struct buffer *buffer, size_t capacity) {
    if (capacity <= buffer->capacity && buffer->bytes)
        return;
    buffer->capacity = capacity + capacity / 2;
    buffer->bytes = resize(buffer->bytes, buffer->capacity + BUFFER_SLACK);
}

void append(struct buffer *buffer, const void *bytes, size_t size) {
    reserve(buffer, buffer->size + size);
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

uint64_t count_byte(const void *bytes, size_t size, char byte) {
    const char *text = bytes;
    uint64_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == byte;
    return count;
}
