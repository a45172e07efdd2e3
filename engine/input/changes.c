#include "input/changes.h"

#include "common/memory.h"

#include <string.h>

struct tail tail_of(const char *bytes, size_t size) {
    struct tail tail = {.size = smaller(size, TAIL_BYTES)};
    memcpy(tail.bytes, bytes + size - tail.size, tail.size);
    return tail;
}

bool ends_with_tail(const char *bytes, size_t size, const struct tail *tail) {
    return size >= tail->size && memcmp(bytes + size - tail->size, tail->bytes, tail->size) == 0;
}

void fail_as_changed(struct failure *failure, const char *name) {
    fail_at(failure, NULL,
            "%s: was cut short or written anew while it was being read; run again when it is whole",
            name);
}
