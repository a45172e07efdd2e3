#include "backends/exact/spill.h"

#include "common/buffer.h"
#include "common/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *remedy_for(int cause) {
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        return "name a folder with room for the unpacked input with --temp-dir, or raise -m";
    if (cause == EMFILE)
        return "raise the limit on open files (ulimit -n) to 2,000";
    return "name another folder with --temp-dir or TMPDIR";
}

static _Noreturn void fail_to(const char *action, const struct spill_folder *folder) {
    int cause = errno;
    die_of(cause, "cannot %s a temporary file in '%s': %s, so the output is incomplete; %s", action,
           folder->path, strerror(cause), remedy_for(cause));
}

/* NFS and some other file systems cannot make a file without a name. */
static int open_and_unlink(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bitsift-XXXXXX", folder);
    int fd = hold_descriptor(mkostemp(path, O_CLOEXEC));
    return fd < 0 || unlink(path) < 0 ? -1 : fd;
}

static int open_nameless(const struct spill_folder *folder) {
    int fd = hold_descriptor(open(folder->path, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
    return fd < 0 && errno == EOPNOTSUPP ? open_and_unlink(folder->path) : fd;
}

void check_spill_folder(const struct spill_folder *folder) {
    int fd = open_nameless(folder);
    if (fd < 0)
        die_of(errno, "cannot make a temporary file in '%s': %s", folder->path, strerror(errno));
    close_descriptor(fd);
}

struct spill new_spill(struct spill_folder *folder) {
    return (struct spill){.folder = folder, .fd = -1};
}

void close_spill(struct spill *spill) {
    let_go(spill->buffer);
    close_descriptor(spill->fd);
    *spill = new_spill(spill->folder);
}

/* ---- Writing ---- */

void begin_writing(struct spill *spill, size_t buffer_bytes) {
    spill->at = spill->buffer = allocate_pages(buffer_bytes);
    spill->end = spill->buffer + buffer_bytes;
}

static void flush(struct spill *spill) {
    size_t size = (size_t)(spill->at - spill->buffer);
    if (size && spill->fd < 0 && (spill->fd = open_nameless(spill->folder)) < 0)
        fail_to("make", spill->folder);
    if (write_all(spill->fd, spill->buffer, size) < size)
        fail_to("write", spill->folder);
    spill->size += size;
    spill->folder->written_bytes += size;
    spill->at = spill->buffer;
}

void write_across_buffers(struct spill *spill, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t part = smaller(size - done, (size_t)(spill->end - spill->at));
        memcpy(spill->at, (const char *)bytes + done, part);
        spill->at += part;
        done += part;
        if (spill->at == spill->end)
            flush(spill);
    }
}

void end_writing(struct spill *spill) {
    flush(spill);
    let_go(spill->buffer);
    spill->buffer = spill->at = spill->end = NULL;
}

/* ---- Reading ---- */

struct spill_reader begin_reading(const struct spill *spill, uint64_t offset, uint64_t end_offset,
                                  size_t buffer_bytes) {
    char *buffer = allocate_pages(buffer_bytes);
    return (struct spill_reader){spill, offset, end_offset, buffer, buffer, buffer, buffer_bytes};
}

void end_reading(struct spill_reader *reader) {
    let_go(reader->buffer);
    *reader = (struct spill_reader){0};
}

/* Keeps what is unread, and reads more behind it. The buffer grows if it has less than `capacity`.
 */
static void refill(struct spill_reader *reader, size_t capacity) {
    size_t kept = (size_t)(reader->end - reader->at);
    char *buffer = capacity > reader->capacity ? allocate_pages(capacity) : reader->buffer;
    memmove(buffer, reader->at, kept);
    if (buffer != reader->buffer) {
        let_go(reader->buffer);
        reader->capacity = capacity;
    }
    size_t wanted = smaller(reader->capacity - kept, reader->end_offset - reader->offset);
    ssize_t got;
    do
        got = pread(reader->spill->fd, buffer + kept, wanted, (off_t)reader->offset);
    while (got < 0 && errno == EINTR);
    if (got == 0)
        errno = EIO; /* it is shorter than what was written */
    if (got <= 0)
        fail_to("read", reader->spill->folder);
    reader->offset += (size_t)got;
    reader->buffer = reader->at = buffer;
    reader->end = buffer + kept + got;
}

void read_across_buffers(struct spill_reader *reader, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        if (reader->at == reader->end)
            refill(reader, 0);
        size_t part = smaller(size - done, (size_t)(reader->end - reader->at));
        if (into)
            memcpy((char *)into + done, reader->at, part);
        reader->at += part;
        done += part;
    }
}

/* The bytes that the key at the start takes with its number, as far as the buffer shows that. */
static size_t measure_key(const char *at, const char *end, size_t *size) {
    uint32_t number = at < end ? (uint8_t)*at : 0;
    size_t head = number == LONG_NUMBER ? 1 + sizeof number : 1;
    if (head > 1 && (size_t)(end - at) >= head)
        memcpy(&number, at + 1, sizeof number);
    *size = number;
    return head + number;
}

size_t read_keys(struct spill_reader *reader, bitsift_key *keys, size_t capacity) {
    size_t count = 0;
    while (count < capacity && !is_at_end(reader)) {
        size_t size, whole = measure_key(reader->at, reader->end, &size);
        if (whole <= (size_t)(reader->end - reader->at)) {
            reader->at += whole;
            keys[count++] = (bitsift_key){reader->at - size, size};
        } else if (count > 0) {
            break;
        } else {
            refill(reader, whole);
        }
    }
    return count;
}
