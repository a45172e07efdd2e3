/* The two sources that are an open descriptor. A stream, such as a pipe or a terminal, may keep its
 * reader waiting, so it is polled. A regular file never does, and can also lend its bytes.
 *
 * A regular file may grow while it is read. If it is cut short, its end would pass for the list's
 * own, and if it is then written anew, its lines would be taken up in the middle. So after each
 * read it must be no shorter than before, and if it has changed, still have the bytes last given
 * out. */
#include "input/source.h"

#include "common/memory.h"
#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, SHARE_READ_AT_ONCE = 32 };

struct file {
    struct source source;
    int fd;

    /* The rest is for a regular file. */
    off_t offset;            /* the descriptor's */
    struct stat status;      /* when it was last seen to be whole */
    struct tail tail;        /* of the bytes before the offset */
    struct mapping *mapping; /* or NULL */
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
        fail_of_errno(request->failure, file->source.name);
        return READ_FAILURE;
    }
    into->size += (size_t)got;
    file->source.bytes_read += (size_t)got;
    return got ? READ_BYTES : READ_END;
}

static enum read_result read_stream(struct source *source, const struct read_request *request) {
    struct file *file = (struct file *)source;
    while (!is_stopped(request->stop)) {
        if (!await_input(file->fd, request->stop, request->pause_seconds))
            return is_stopped(request->stop) ? READ_STOP : READ_PAUSE;
        enum read_result result = read_once(file, request);
        if (result != READ_PAUSE)
            return result;
    }
    return READ_STOP;
}

static bool has_tail(const struct file *file) {
    char bytes[TAIL_BYTES];
    ssize_t got = pread(file->fd, bytes, file->tail.size, file->offset - (off_t)file->tail.size);
    return got >= 0 && ends_with_tail(bytes, (size_t)got, &file->tail);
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
    file->tail = tail_of(bytes, size);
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
        result = is_stopped(request->stop) ? READ_STOP : read_once(file, request);
    if (result != READ_BYTES && result != READ_END)
        return result;
    if (!is_whole(file)) {
        into->size = start;
        fail_as_changed(request->failure, source->name);
        return READ_FAILURE;
    }
    if (result == READ_BYTES)
        pass_over(file, into->bytes + start, into->size - start);
    else if (file->digester)
        *file->digest = digest_so_far(file->digester);
    return result;
}

/* The check comes first here, as it is fatal to touch a page that was cut off. A later change shows
 * in the mapping itself. */
static struct loan lend_mapped(struct file *file, const struct loan_request *request, off_t start) {
    if ((size_t)start + request->size + BUFFER_SLACK > mapped_bytes(file->mapping).size ||
        !is_whole(file))
        return (struct loan){0};
    const char *bytes = (const char *)mapped_bytes(file->mapping).data + start;
    return (struct loan){.bytes = bytes,
                         .size = request->measure(request->context, bytes, request->size),
                         .mapping = file->mapping};
}

/* Reads only the end, which shows where to cut. That includes the last TAIL_BYTES of any loan. */
static struct loan promise(struct file *file, const struct loan_request *request, off_t start) {
    size_t offered = request->size / SHARE_READ_AT_ONCE, unoffered = request->size - offered;
    if (!request->into || file->digester || unoffered <= TAIL_BYTES)
        return (struct loan){0};
    reserve(request->into, request->size);
    char *bytes = request->into->bytes;
    size_t unread = unoffered - TAIL_BYTES, size = request->size - unread;
    if (pread(file->fd, bytes + unread, size, start + (off_t)unread) != (ssize_t)size)
        return (struct loan){0};
    size_t taken = request->measure(request->context, bytes + unoffered, offered);
    if (!taken || !is_whole(file))
        return (struct loan){0};
    return (struct loan){.bytes = bytes,
                         .size = unoffered + taken,
                         .read = {.fd = file->fd, .offset = start, .size = unoffered}};
}

/* Keeps the descriptor's offset up to date, so that reads and loans can follow each other. If the
 * file is no longer whole, it is left to the next read to say so. */
static bool lend(struct source *source, const struct loan_request *request, struct loan *loan) {
    struct file *file = (struct file *)source;
    off_t start = file->offset - (off_t)request->unused;
    if (start < 0)
        return false;
    size_t size = (size_t)file->status.st_size;
    if (!file->has_lent && request->least_mapped_bytes && size >= request->least_mapped_bytes)
        file->mapping = map_file(file->fd, size);
    file->has_lent = true;
    *loan = file->mapping ? lend_mapped(file, request, start) : promise(file, request, start);
    if (loan->size <= request->unused || (!loan->mapping && !postpone(&loan->read)))
        return false;
    pass_over(file, loan->bytes + request->unused, loan->size - request->unused);
    source->bytes_read += loan->size - request->unused;
    lseek(file->fd, file->offset, SEEK_SET);
    return true;
}

static void close_file(struct source *source) {
    struct file *file = (struct file *)source;
    release_mapping(&file->mapping);
    close_digester(file->digester);
    close_descriptor(file->fd);
    release(file);
}

static const struct source_functions stream_functions = {
    .read = read_stream,
    .close = close_file,
};

static const struct source_functions regular_file_functions = {
    .read = read_regular_file,
    .lend = lend,
    .close = close_file,
};

/* Opening a FIFO would wait for its writer. O_NONBLOCK moves that wait to where a stop can end it.
 */
int open_to_read(const char *path) {
    return hold_descriptor(is_standard_stream(path)
                               ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

struct source *open_file_source(const char *path, const char *name, struct digest *digest) {
    int fd = open_to_read(path);
    if (fd < 0)
        return NULL;
    struct stat status;
    if (fstat(fd, &status) < 0) {
        close_descriptor(fd);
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
