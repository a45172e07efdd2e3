#include "input/stop.h"

#include "common/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void open_stop(struct stop *stop) {
    stop->is_requested = false;
    if (pipe2(stop->wake_up, O_CLOEXEC | O_NONBLOCK) < 0)
        die("cannot make a pipe: %s", strerror(errno));
}

void close_stop(struct stop *stop) {
    close(stop->wake_up[0]);
    close(stop->wake_up[1]);
}

void request_stop(struct stop *stop) {
    int saved_errno = errno;
    stop->is_requested = true;
    /* This fails only if the pipe is full, which wakes the reader just as well. */
    ssize_t ignored = write(stop->wake_up[1], "", 1);
    (void)ignored;
    errno = saved_errno;
}
