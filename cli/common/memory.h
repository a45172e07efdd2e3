/* Allocation that dies if there is no memory, so that no caller has to check. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* As realloc. */
void *resize(void *memory, size_t size);
void *allocate_zeroed(size_t size);

/* For a library that allocates for itself. */
void die_if_out_of_memory(bool has_failed);

#endif
