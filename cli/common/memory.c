#include "common/memory.h"

#include "common/messages.h"

#include <stdlib.h>
#include <string.h>

void *resize(void *memory, size_t size) {
    memory = realloc(memory, size ? size : 1);
    if (!memory)
        die("not enough memory");
    return memory;
}

void *allocate_zeroed(size_t size) {
    return memset(resize(NULL, size), 0, size);
}
