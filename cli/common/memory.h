/* Allocation that dies if there is no memory, so that no caller has to check. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stddef.h>

/* As realloc. */
void *resize(void *memory, size_t size);
void *allocate_zeroed(size_t size);

#endif
