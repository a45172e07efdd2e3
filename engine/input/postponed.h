/* A read that is left to the thread that needs the bytes, so that several can read one file at
 * once. That is faster than a mapping, whose pages the system must enter and remove one by one. */
#ifndef INPUT_POSTPONED_H
#define INPUT_POSTPONED_H

#include "common/failure.h"

#include <sys/types.h>

struct postponed_read {
    int fd;
    off_t offset;
    size_t size; /* 0 if there is nothing to read */
};

/* Gives the read a descriptor of its own, as its source may be closed first. False on failure. */
bool postpone(struct postponed_read *read);

/* Does nothing if there is nothing to read. */
void complete_read(struct postponed_read *read, char *into, const char *name,
                   struct failure *failure);

void fail_as_changed(struct failure *failure, const char *name);

#endif
