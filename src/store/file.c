/* Opening, locking and reading files. */
#include "store/file.h"

#include "base/status.h"

#include <errno.h>
#include <string.h>

/* BITSIFT_NO if the path has moved on to another file, as when the last writer rewrote it. */
static bitsift_status check_opened(const char *path, enum bs_open_mode mode, uint32_t flags, int fd,
                                   struct bs_file_facts *facts) {
    BS_TRY(bs_io_status(bs_io_facts(fd, facts)));
    if (!facts->is_regular)
        return BITSIFT_ERROR_FORMAT;
    if (mode == BS_OPEN_READ)
        return BITSIFT_YES;
    if (bs_io_lock(fd, !(flags & BITSIFT_NO_WAIT)) < 0)
        return errno == EWOULDBLOCK ? BITSIFT_ERROR_LOCKED : BITSIFT_ERROR_IO;
    struct bs_file_facts named;
    if (bs_io_facts_by_name(path, &named) < 0)
        return errno == ENOENT ? BITSIFT_NO : BITSIFT_ERROR_IO;
    return bs_same_file(facts, &named);
}

bitsift_status bs_open_file(const char *path, enum bs_open_mode mode, uint32_t flags, int *fd,
                            struct bs_file_facts *facts) {
    bitsift_status status;
    do {
        *fd = bs_io_open(path, mode);
        BS_TRY(bs_io_status(*fd));
        status = check_opened(path, mode, flags, *fd, facts);
        if (status == BITSIFT_YES)
            return BITSIFT_OK;
        bs_io_unlock(*fd);
        bs_io_close(*fd);
        *fd = -1;
    } while (status == BITSIFT_NO);
    return status;
}

static bitsift_status read_bytes(struct bs_storage *storage, uint64_t offset, void *into,
                                 size_t size) {
    for (size_t done = 0; done < size;) {
        ptrdiff_t got = bs_io_read(((struct bs_file *)storage)->fd, offset + done,
                                   (char *)into + done, size - done);
        if (got == 0)
            return BITSIFT_ERROR_DAMAGED;
        if (got < 0 && errno != EINTR)
            return BITSIFT_ERROR_IO;
        if (got > 0)
            done += (size_t)got;
    }
    return BITSIFT_OK;
}

/* An idle child must not keep other writers out, even if its parent is killed. */
static void mend_after_fork(void *owner) {
    const struct bs_file *file = owner;
    if (file->fd >= 0)
        bs_io_leave_lock(file->fd);
}

void bs_replace_fd(struct bs_file *file, int fd) {
    int old = file->fd;
    file->fd = fd;
    if (old < 0)
        return;
    if (file->writer == getpid())
        bs_io_unlock(old);
    bs_io_close(old);
}

bitsift_status bs_file_new(const bitsift_allocator *allocator, const char *path, bool is_writer,
                           struct bs_file **made) {
    /* A writer must replace a link's target, not the link; a reader follows a link that moves. */
    char full[PATH_MAX];
    BS_TRY(bs_io_status(bs_io_full_path(path, is_writer, full)));
    struct bs_file *file = *made = bs_allocate(allocator, sizeof *file + strlen(full) + 1);
    if (!file)
        return BITSIFT_ERROR_MEMORY;
    memcpy(file->path, full, strlen(full) + 1);
    file->fd = -1;
    file->storage.read = read_bytes;
    file->log = (struct bs_decoder){
        .storage = &file->storage, .page_use = BS_INDEX_PAGES, .position = BS_LOG_START};
    if (is_writer) {
        file->writer = getpid();
        bs_watch_forks(&file->fork_watch, mend_after_fork, file);
    }
    return BITSIFT_OK;
}

void bs_file_free(const bitsift_allocator *allocator, struct bs_file *file) {
    int cause = errno;
    bs_unwatch_forks(&file->fork_watch);
    bs_replace_fd(file, -1);
    bs_release(allocator, file);
    errno = cause;
}
