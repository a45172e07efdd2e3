/* Bytes that grow at the end. */
#ifndef COMMON_BUFFER_H
#define COMMON_BUFFER_H

#include "common/memory.h"

/* Every buffer has this many bytes past its capacity, which may be read and written. A copy of a
 * fixed size is much faster than one of a line's own size, and may run over by this much. */
enum { BUFFER_SLACK = 96 };

/* Starts as all zeros. Its owner releases `bytes`. */
struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Makes room for `capacity` bytes in all, and keeps the contents. `bytes` is not NULL after it. */
void reserve(struct buffer *buffer, size_t capacity);
void append(struct buffer *buffer, const void *bytes, size_t size);

bool starts_with(const struct buffer *text, const char *start);
uint64_t count_byte(const void *bytes, size_t size, char byte);

/* Returns how many bytes the descriptor has taken. If that is not all, errno says why. */
size_t write_all(int fd, const void *bytes, size_t size);

#endif
