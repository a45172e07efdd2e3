#include "output/stdout.h"

#include "common/memory.h"
#include "common/messages.h"
#include "common/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What else a shared pipe holds is not this process's to wait for. */
static bool may_be_unread;

static _Noreturn void end_as_unread(void) {
    remove_new_file();
    die_by_signal(SIGPIPE);
}

static _Noreturn void fail_to_write(int cause) {
    if (cause == EPIPE)
        end_as_unread();
    die("cannot write the output: %s", strerror(cause));
}

/* A full disk would otherwise leave half a line, which could pass for a whole one. */
static _Noreturn void take_back_and_fail(size_t written, int cause) {
    struct stat status;
    off_t end = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    if (written && fstat(STDOUT_FILENO, &status) == 0 && status.st_size == end &&
        ftruncate(STDOUT_FILENO, end - (off_t)written) == 0)
        lseek(STDOUT_FILENO, 0, SEEK_END);
    fail_to_write(cause);
}

void write_output(const void *bytes, size_t size) {
    may_be_unread |= size > 0;
    for (size_t done = 0; done < size;) {
        ssize_t written = write(STDOUT_FILENO, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            take_back_and_fail(done, errno);
    }
}

void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_to_write(errno);
}

void sync_output(void) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
        fdatasync(STDOUT_FILENO) < 0 && errno != EINVAL)
        fail_to_write(errno);
}

/* 0 for a kind of socket that does not tell. */
static int count_unread(unsigned long request) {
    int unread;
    return ioctl(STDOUT_FILENO, request, &unread) == 0 ? unread : 0;
}

bool has_unread_output(void) {
    struct stat status;
    if (!may_be_unread || fstat(STDOUT_FILENO, &status) < 0)
        return false;
    bool is_socket = S_ISSOCK(status.st_mode);
    if (!is_socket && !S_ISFIFO(status.st_mode))
        return false;
    unsigned long request = is_socket ? SIOCOUTQ : FIONREAD;
    may_be_unread = count_unread(request) > 0;
    struct pollfd end = {.fd = STDOUT_FILENO};
    poll(&end, 1, 0);
    /* A socket drops what its reader leaves, and keeps an error in its place. A pipe is counted
     * again, as its reader may have taken the rest just before it left. */
    if ((is_socket && end.revents & POLLERR) || (end.revents && count_unread(request) > 0))
        end_as_unread();
    return may_be_unread;
}

bool find_end_of_output(uint64_t *size) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    *size = (uint64_t)status.st_size;
    return fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND ||
           lseek(STDOUT_FILENO, 0, SEEK_CUR) == status.st_size;
}

struct buffer start_of_extended_file(size_t most_bytes) {
    struct buffer start = {0};
    uint64_t end;
    reserve(&start, most_bytes);
    /* The shell opened the file only for writing. */
    int fd = find_end_of_output(&end) && end ? open("/proc/self/fd/1", O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return start;
    ssize_t size = read(fd, start.bytes, most_bytes);
    start.size = size > 0 ? (size_t)size : 0;
    close(fd);
    return start;
}
