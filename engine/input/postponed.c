#include "input/postponed.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool postpone(struct postponed_read *read) {
    read->fd = hold_descriptor(fcntl(read->fd, F_DUPFD_CLOEXEC, 0));
    return read->fd >= 0;
}

void complete_read(struct postponed_read *read, char *into, const char *name,
                   struct failure *failure) {
    if (read->size == 0)
        return;
    struct tail before = tail_of(into, read->size);
    for (size_t done = 0; done < read->size && !has_failed(failure);) {
        ssize_t got = pread(read->fd, into + done, read->size - done, read->offset + (off_t)done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            fail_as_changed(failure, name);
        else if (errno != EINTR)
            fail_of_errno(failure, name);
    }
    if (!has_failed(failure) && !ends_with_tail(into, read->size, &before))
        fail_as_changed(failure, name);
    close_descriptor(read->fd);
    read->size = 0;
}
