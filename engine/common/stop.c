#include "common/stop.h"

#include "common/memory.h"
#include "common/messages.h"
#include "common/scope_insides.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>

void open_stop(struct stop *stop) {
    stop->is_requested = false;
    stop->fd = hold_descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (stop->fd < 0)
        die_of_errno("cannot start");
}

void close_stop(struct stop *stop) {
    close_descriptor(stop->fd);
}

void request_stop(struct stop *stop) {
    int saved_errno = errno;
    stop->is_requested = true;
    eventfd_write(stop->fd, 1);
    errno = saved_errno;
}

bool is_stopped(const struct stop *stop) {
    return stop->is_requested || must_stop();
}

/* Says whether the first can be read. Any may be -1. */
static bool await_any(int first, int second, int third, double seconds) {
    struct pollfd waits[] = {{first, POLLIN, 0},
                             {second, POLLIN, 0},
                             {third, POLLIN, 0},
                             {this_thread->scope->failure.fd, POLLIN, 0}};
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    while (ppoll(waits, 4, seconds > 0 ? &span : NULL, NULL) < 0 && errno == EINTR)
        continue;
    return waits[0].revents != 0;
}

bool await_input(int fd, const struct stop *stop, double seconds) {
    return await_any(fd, stop->fd, this_thread->scope->cancellation.fd, seconds);
}

bool await_stop(const struct stop *stop, double seconds) {
    await_any(stop->fd, -1, -1, seconds);
    die_if_failed();
    return stop->is_requested;
}

bool nap(double seconds) {
    await_any(this_thread->scope->cancellation.fd, -1, -1, seconds);
    return !must_stop();
}
