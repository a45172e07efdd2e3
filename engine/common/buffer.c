#include "common/buffer.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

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

bool starts_with(const struct buffer *text, const char *start) {
    return text->size >= strlen(start) && memcmp(text->bytes, start, strlen(start)) == 0;
}

uint64_t count_byte(const void *bytes, size_t size, char byte) {
    const char *text = bytes;
    uint64_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == byte;
    return count;
}

size_t write_all(int fd, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            break;
    }
    return done;
}
