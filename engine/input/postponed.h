/* A read that is left to the thread that needs the bytes, so that several can read one file at
 * once. That is faster than a mapping, whose pages the system must enter and remove one by one. */
#ifndef INPUT_POSTPONED_H
#define INPUT_POSTPONED_H

#include "input/changes.h"

#include <sys/types.h>

struct postponed_read {
    int fd;
    off_t offset;
    size_t size; /* 0 if there is nothing to read */
};

/* Gives the read a descriptor of its own, as its source may be closed first. False on failure. */
bool postpone(struct postponed_read *read);

/* Does nothing if there is nothing to read. Otherwise `into` must hold the read's last TAIL_BYTES
 * already, and it fails if they have changed. */
void complete_read(struct postponed_read *read, char *into, const char *name,
                   struct failure *failure);

#endif
