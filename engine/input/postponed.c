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
    for (size_t done = 0; done < read->size && !has_failed(failure);) {
        ssize_t got = pread(read->fd, into + done, read->size - done, read->offset + (off_t)done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            fail_as_changed(failure, name);
        else if (errno != EINTR)
            fail_of_errno(failure, name);
    }
    close_descriptor(read->fd);
    read->size = 0;
}

void fail_as_changed(struct failure *failure, const char *name) {
    fail_at(failure, NULL,
            "%s: was cut short or written anew while it was being read; run again when it is whole",
            name);
}
