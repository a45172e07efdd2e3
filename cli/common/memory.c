#include "common/memory.h"

#include "common/messages.h"

#include <stdlib.h>
#include <string.h>

void die_if_out_of_memory(bool has_failed) {
    if (has_failed)
        die("not enough memory");
}

void *resize(void *memory, size_t size) {
    memory = realloc(memory, size ? size : 1);
    die_if_out_of_memory(!memory);
    return memory;
}

void *allocate_zeroed(size_t size) {
    return memset(resize(NULL, size), 0, size);
}
