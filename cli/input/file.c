/* The two sources that are an open descriptor. A stream, such as a pipe or a terminal, may keep its
 * reader waiting, so it is polled. A regular file never does, and can also be mapped.
 *
 * A regular file may grow while it is read. If it is cut short, its end would pass for the list's
 * own, and if it is then written anew, its lines would be taken up in the middle. So at each step
 * it must be no shorter than before, and if it has changed, still have the bytes last given out. */
#include "input/source.h"

#include "common/memory.h"
#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, TAIL_BYTES = 64 };

struct file {
    struct source source;
    int fd;

    /* The rest is for a regular file. */
    off_t offset;       /* the descriptor's */
    struct stat status; /* when it was last seen to be whole */
    char tail[TAIL_BYTES];
    size_t tail_size;        /* of the bytes just before the offset */
    struct mapping *mapping; /* the latest, or NULL */
    bool has_lent;
    struct digester *digester; /* NULL if no digest is wanted */
    struct digest *digest;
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

static bool has_tail(const struct file *file) {
    char tail[TAIL_BYTES];
    ssize_t got = pread(file->fd, tail, file->tail_size, file->offset - (off_t)file->tail_size);
    return got == (ssize_t)file->tail_size && memcmp(tail, file->tail, file->tail_size) == 0;
}

/* The size is not compared with the offset, as the files of /proc do not tell their sizes. */
static bool is_whole(struct file *file) {
    const struct stat *before = &file->status;
    struct stat now;
    if (fstat(file->fd, &now) < 0 || now.st_size < before->st_size)
        return false;
    bool has_changed = now.st_size > before->st_size ||
                       memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) != 0;
    if (has_changed && !has_tail(file))
        return false;
    file->status = now;
    return true;
}

/* For bytes that are given out for the first time. */
static void pass_over(struct file *file, const char *bytes, size_t size) {
    file->offset += (off_t)size;
    file->tail_size = smaller(size, TAIL_BYTES);
    memcpy(file->tail, bytes + size - file->tail_size, file->tail_size);
    if (file->digester)
        digest_bytes(file->digester, bytes, size);
}

static enum read_result read_regular_file(struct source *source,
                                          const struct read_request *request) {
    struct file *file = (struct file *)source;
    struct buffer *into = request->into;
    size_t start = into->size;
    enum read_result result = READ_PAUSE;
    while (result == READ_PAUSE)
        result = request->stop->is_requested ? READ_STOP : read_once(file, request);
    if (result != READ_BYTES && result != READ_END)
        return result;
    if (!is_whole(file)) {
        into->size = start;
        fail_at(request->failure, NULL,
                "%s: was cut short or written anew while it was being read; run again when it is "
                "whole",
                source->name);
        return READ_FAILURE;
    }
    if (result == READ_BYTES)
        pass_over(file, into->bytes + start, into->size - start);
    else if (file->digester)
        *file->digest = digest_so_far(file->digester);
    return result;
}

/* Keeps the descriptor's offset up to date, so that reads and loans can follow each other. If the
 * file is no longer whole, it is left to the next read to say so. */
static bool lend_mapped(struct source *source, const struct loan_request *request,
                        struct loan *loan) {
    struct file *file = (struct file *)source;
    off_t start = file->offset - (off_t)request->unused;
    if (start < 0 || !is_whole(file))
        return false;
    if (request->wants_whole_mapping && !file->has_lent)
        file->mapping = map_whole_file(file->fd);
    file->has_lent = true;
    const char *bytes =
        map_bytes(&file->mapping, file->fd, (uint64_t)start, request->size + BUFFER_SLACK);
    size_t lent = bytes ? request->measure(request->context, bytes, request->size) : 0;
    if (lent <= request->unused || lseek(file->fd, start + (off_t)lent, SEEK_SET) < 0)
        return false;
    pass_over(file, bytes + request->unused, lent - request->unused);
    source->bytes_read += lent - request->unused;
    *loan = (struct loan){.bytes = bytes, .size = lent, .mapping = share_mapping(file->mapping)};
    return true;
}

static void close_file(struct source *source) {
    struct file *file = (struct file *)source;
    release_mapping(&file->mapping);
    close_digester(file->digester);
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

struct source *open_file_source(const char *path, const char *name, struct digest *digest) {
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
    file->offset = lseek(fd, 0, SEEK_CUR);
    file->status = status;
    file->digest = digest;
    file->digester = digest ? open_digester() : NULL;
    file->source.name = name;
    file->source.is_live = !S_ISREG(status.st_mode);
    file->source.functions = file->source.is_live ? &stream_functions : &regular_file_functions;
    return &file->source;
}
