/* The two sources that are an open descriptor. A stream, such as a pipe or a terminal, may keep its
 * reader waiting, so it is polled. A regular file never does, and can also be mapped. */
#include "input/source.h"

#include "common/memory.h"
#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

struct file {
    struct source source;
    int fd;
    struct mapping *mapping; /* the latest, or NULL */
    bool has_lent;
};

/* READ_PAUSE means that the call should be made again. */
static enum read_result read_once(struct file *file, const struct read_request *request) {
    struct buffer *into = request->into;
    reserve(into, into->size + request->size);
    ssize_t got = read(file->fd, into->bytes + into->size, request->size);
    if (got < 0 && (errno == EINTR || errno == EAGAIN))
        return READ_PAUSE;
    if (got < 0) {
        fail_at(request->failure, NULL, "%s: %s", file->source.name, strerror(errno));
        return READ_FAILURE;
    }
    into->size += (size_t)got;
    file->source.bytes_read += (size_t)got;
    return got ? READ_BYTES : READ_END;
}

static enum read_result read_stream(struct source *source, const struct read_request *request) {
    struct file *file = (struct file *)source;
    int milliseconds = request->pause_seconds > 0 ? (int)(request->pause_seconds * 1000) : -1;
    while (!request->stop->is_requested) {
        struct pollfd waits[] = {{.fd = file->fd, .events = POLLIN},
                                 {.fd = request->stop->wake_up[0], .events = POLLIN}};
        if (poll(waits, 2, milliseconds) == 0)
            return READ_PAUSE;
        if (!waits[0].revents)
            continue; /* it was the stop, or a signal */
        enum read_result result = read_once(file, request);
        if (result != READ_PAUSE)
            return result;
    }
    return READ_STOP;
}

static enum read_result read_regular_file(struct source *source,
                                          const struct read_request *request) {
    while (!request->stop->is_requested) {
        enum read_result result = read_once((struct file *)source, request);
        if (result != READ_PAUSE)
            return result;
    }
    return READ_STOP;
}

/* Keeps the descriptor's offset up to date, so that reads and loans can follow each other. */
static bool lend_mapped(struct source *source, const struct loan_request *request,
                        struct loan *loan) {
    struct file *file = (struct file *)source;
    off_t start = lseek(file->fd, 0, SEEK_CUR) - (off_t)request->unused;
    if (start < 0)
        return false;
    if (request->wants_whole_mapping && !file->has_lent)
        file->mapping = map_whole_file(file->fd);
    file->has_lent = true;
    const char *bytes =
        map_bytes(&file->mapping, file->fd, (uint64_t)start, request->size + BUFFER_SLACK);
    size_t lent = bytes ? request->measure(request->context, bytes, request->size) : 0;
    if (lent == 0 || lseek(file->fd, start + (off_t)lent, SEEK_SET) < 0)
        return false;
    source->bytes_read += lent - request->unused;
    *loan = (struct loan){.bytes = bytes, .size = lent, .mapping = share_mapping(file->mapping)};
    return true;
}

static void close_file(struct source *source) {
    struct file *file = (struct file *)source;
    release_mapping(&file->mapping);
    close(file->fd);
    free(file);
}

static const struct source_functions stream_functions = {
    .read = read_stream,
    .close = close_file,
};

static const struct source_functions regular_file_functions = {
    .read = read_regular_file,
    .lend = lend_mapped,
    .close = close_file,
};

struct source *open_file_source(const char *path, const char *name) {
    /* Opening a FIFO would wait for its writer. O_NONBLOCK moves that wait into poll, where a stop
     * can end it. */
    int fd = is_standard_stream(path) ? dup(STDIN_FILENO)
                                      : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat status;
    if (fstat(fd, &status) < 0) {
        close(fd);
        return NULL;
    }
#ifdef F_SETPIPE_SZ
    if (S_ISFIFO(status.st_mode))
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES); /* fewer wake-ups, if the system allows it */
#endif
    struct file *file = allocate_zeroed(sizeof *file);
    file->fd = fd;
    file->source.name = name;
    file->source.is_live = !S_ISREG(status.st_mode);
    file->source.functions = file->source.is_live ? &stream_functions : &regular_file_functions;
    return &file->source;
}
