#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct output callers_output(void) {
    const struct caller *caller = present_caller();
    return (struct output){.fd = caller->write ? -1 : caller->output, .goes_to_caller = true};
}

void fail_to_write(int cause) {
    if (cause == EPIPE)
        die_with(JOB_LOST_ITS_READER);
    die_of(cause, "cannot write the output: %s", strerror(cause));
}

static void give_to_caller(const struct output *output, const void *bytes, size_t size) {
    const struct caller *caller = present_caller();
    if (output->goes_to_caller && caller->write && !caller->write(caller->context, bytes, size))
        die_with(JOB_FAILED);
}

/* A full disk would otherwise leave half a line, which could pass for a whole one. */
static _Noreturn void take_back_and_fail(const struct output *output, size_t written, int cause) {
    struct stat status;
    off_t end = lseek(output->fd, 0, SEEK_CUR);
    if (written && fstat(output->fd, &status) == 0 && status.st_size == end &&
        ftruncate(output->fd, end - (off_t)written) == 0)
        lseek(output->fd, 0, SEEK_END);
    fail_to_write(cause);
}

void write_output(struct output *output, const void *bytes, size_t size) {
    if (size == 0)
        return;
    if (output->draft)
        write_draft(output->draft, bytes, size);
    give_to_caller(output, bytes, size);
    output->may_be_unread = true;
    size_t written = output->fd < 0 ? size : write_all(output->fd, bytes, size);
    if (written < size)
        take_back_and_fail(output, written, errno);
}

void sync_output(const struct output *output) {
    give_to_caller(output, "", 0);
    struct stat status;
    if (fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode) && fdatasync(output->fd) < 0 &&
        errno != EINVAL)
        fail_to_write(errno);
}

/* 0 for a kind of socket that does not tell. */
static int count_unread(const struct output *output, unsigned long request) {
    int unread;
    return ioctl(output->fd, request, &unread) == 0 ? unread : 0;
}

bool has_unread_output(struct output *output) {
    struct stat status;
    if (!output->may_be_unread || fstat(output->fd, &status) < 0)
        return false;
    bool is_socket = S_ISSOCK(status.st_mode);
    if (!is_socket && !S_ISFIFO(status.st_mode))
        return false;
    unsigned long request = is_socket ? SIOCOUTQ : FIONREAD;
    output->may_be_unread = count_unread(output, request) > 0;
    struct pollfd end = {.fd = output->fd};
    poll(&end, 1, 0);
    /* A socket drops what its reader leaves, and keeps an error in its place. A pipe is counted
     * again, as its reader may have taken the rest just before it left. */
    if ((is_socket && end.revents & POLLERR) || (end.revents && count_unread(output, request) > 0))
        fail_to_write(EPIPE);
    return output->may_be_unread;
}

bool find_end_of_output(const struct output *output, uint64_t *size) {
    struct stat status;
    if (fstat(output->fd, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    *size = (uint64_t)status.st_size;
    return fcntl(output->fd, F_GETFL) & O_APPEND ||
           lseek(output->fd, 0, SEEK_CUR) == status.st_size;
}

int open_output_to_read(const struct output *output) {
    return hold_descriptor(
        open(format_path("/proc/self/fd/%d", output->fd).text, O_RDONLY | O_CLOEXEC));
}

struct buffer start_of_extended_file(const struct output *output, size_t most_bytes) {
    struct buffer start = {0};
    uint64_t end;
    reserve(&start, most_bytes);
    int fd = find_end_of_output(output, &end) && end ? open_output_to_read(output) : -1;
    if (fd < 0)
        return start;
    ssize_t size = read(fd, start.bytes, most_bytes);
    start.size = size > 0 ? (size_t)size : 0;
    close_descriptor(fd);
    return start;
}
