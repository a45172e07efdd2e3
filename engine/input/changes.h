/* A file that is written anew may come to the size that it had. It then shows only in its bytes, so
 * the last few of those that were read are kept to compare. */
#ifndef INPUT_CHANGES_H
#define INPUT_CHANGES_H

#include "common/failure.h"

enum { TAIL_BYTES = 64 };

struct tail {
    char bytes[TAIL_BYTES];
    size_t size;
};

struct tail tail_of(const char *bytes, size_t size);
bool ends_with_tail(const char *bytes, size_t size, const struct tail *tail);

void fail_as_changed(struct failure *failure, const char *name);

#endif
