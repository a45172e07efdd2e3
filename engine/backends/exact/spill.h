/* A spill is a temporary file, which is written in order and read in order. It has no name, so no
 * other user can open it, and it is gone however the process ends. Each call dies on failure. */
#ifndef BACKENDS_EXACT_SPILL_H
#define BACKENDS_EXACT_SPILL_H

#include "bitsift.h"

#include <stdatomic.h>
#include <string.h>

struct spill_folder {
    const char *path;
    atomic_uint_fast64_t written_bytes;
};

/* Dies unless a spill can be made there. */
void check_spill_folder(const struct spill_folder *folder);

/* The file is made only when something is written. */
struct spill {
    struct spill_folder *folder;
    int fd;
    uint64_t size; /* in the file */
    char *buffer, *at, *end;
};

/* A stretch of a spill, which may be written to meanwhile. */
struct spill_reader {
    const struct spill *spill;
    uint64_t offset, end_offset; /* of what is not in the buffer yet */
    char *buffer, *at, *end;
    size_t capacity;
};

struct spill new_spill(struct spill_folder *folder);
void close_spill(struct spill *spill);

/* Writing goes on at the spill's end. Only between these two does it have a buffer. */
void begin_writing(struct spill *spill, size_t buffer_bytes);
void end_writing(struct spill *spill);
void write_across_buffers(struct spill *spill, const void *bytes, size_t size);

struct spill_reader begin_reading(const struct spill *spill, uint64_t offset, uint64_t end_offset,
                                  size_t buffer_bytes);
void end_reading(struct spill_reader *reader);
/* `into` may be NULL. */
void read_across_buffers(struct spill_reader *reader, void *into, size_t size);
/* Gives up to `capacity` of the next keys where they lie in the buffer, and 0 only at the end. They
 * last until the next call. */
size_t read_keys(struct spill_reader *reader, bitsift_key *keys, size_t capacity);

/* There may be hundreds of spills at work, which is more than the processor prefetches for. */
enum { SPILL_LEAD_BYTES = 192 };

/* Between two keys there is mostly just a line end, which is not worth a call. */
static inline void copy_bytes(void *into, const void *bytes, size_t size) {
    if (size == 1)
        *(char *)into = *(const char *)bytes;
    else
        memcpy(into, bytes, size);
}

static inline void write_bytes(struct spill *spill, const void *bytes, size_t size) {
    if (size >= (size_t)(spill->end - spill->at)) {
        write_across_buffers(spill, bytes, size);
        return;
    }
    copy_bytes(spill->at, bytes, size);
    spill->at += size;
}

static inline void write_byte(struct spill *spill, uint8_t byte) {
    write_bytes(spill, &byte, 1);
}

/* A number is one byte, or else this and then four more. */
enum { LONG_NUMBER = UINT8_MAX };

static inline void write_number(struct spill *spill, size_t number) {
    write_byte(spill, number < LONG_NUMBER ? (uint8_t)number : LONG_NUMBER);
    if (number >= LONG_NUMBER)
        write_bytes(spill, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
}

static inline void write_key(struct spill *spill, bitsift_key key) {
    __builtin_prefetch(spill->at + SPILL_LEAD_BYTES, 1);
    write_number(spill, key.size);
    write_bytes(spill, key.data, key.size);
}

/* False also if the bytes have left the buffer. */
static inline bool has_just_written(const struct spill *spill, bitsift_key bytes) {
    return (size_t)(spill->at - spill->buffer) >= bytes.size &&
           memcmp(spill->at - bytes.size, bytes.data, bytes.size) == 0;
}

static inline void read_bytes(struct spill_reader *reader, void *into, size_t size) {
    if (size > (size_t)(reader->end - reader->at)) {
        read_across_buffers(reader, into, size);
        return;
    }
    copy_bytes(into, reader->at, size);
    reader->at += size;
}

static inline uint8_t read_byte(struct spill_reader *reader) {
    uint8_t byte;
    read_bytes(reader, &byte, 1);
    return byte;
}

static inline size_t read_number(struct spill_reader *reader) {
    uint32_t number = read_byte(reader);
    if (number == LONG_NUMBER)
        read_bytes(reader, &number, sizeof number);
    return number;
}

/* Copies the next key, and returns its size. */
static inline size_t read_key(struct spill_reader *reader, char *into) {
    __builtin_prefetch(reader->at + SPILL_LEAD_BYTES);
    size_t size = read_number(reader);
    read_bytes(reader, into, size);
    return size;
}

static inline void pass_key(struct spill_reader *reader) {
    read_across_buffers(reader, NULL, read_number(reader));
}

static inline bool is_at_end(const struct spill_reader *reader) {
    return reader->at == reader->end && reader->offset == reader->end_offset;
}

#endif
