#include "output/stdout.h"

#include "common/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void fail_to_write(void) {
    if (errno == EPIPE)
        die_by_signal(SIGPIPE);
    die("cannot write the output: %s", strerror(errno));
}

void write_output(const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(STDOUT_FILENO, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            fail_to_write();
    }
}

void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_to_write();
}

void sync_output(void) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
        fdatasync(STDOUT_FILENO) < 0 && errno != EINVAL)
        fail_to_write();
}

/* The size of the file that the output extends, or 0 if it does not. */
static off_t size_before_output(void) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;
    bool is_at_end = fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND ||
                     lseek(STDOUT_FILENO, 0, SEEK_CUR) == status.st_size;
    return is_at_end ? status.st_size : 0;
}

void end_torn_line(char terminator) {
    enum { SETTLING_MILLISECONDS = 50 };
    off_t size = size_before_output();
    if (size == 0)
        return;
    /* The shell opened the file only for writing, so it is opened again to read its last byte. */
    int fd = open("/proc/self/fd/1", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char last;
    bool is_torn = pread(fd, &last, 1, size - 1) == 1 && last != terminator;
    close(fd);
    if (!is_torn)
        return;
    /* Another process may share the file and be in the middle of a write. If the file grows, the
     * line is that process's to end. */
    poll(NULL, 0, SETTLING_MILLISECONDS);
    if (size_before_output() != size)
        return;
    write_output(&terminator, 1);
    warning("the output file ended in the middle of a line; that piece now stands on its own line");
}
