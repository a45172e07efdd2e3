/* A mapped stretch of a file, shared by the batches whose text lies in it. Mapping saves the copy
 * that a read makes, and lets the threads fetch their text from memory at the same time. The last
 * user to release a mapping unmaps it. */
#ifndef INPUT_MAPPING_H
#define INPUT_MAPPING_H

#include "bitsift.h"

struct mapping;

/* Returns `size` bytes of the file from `offset` on. If they are not in `*mapping`, which starts as
 * NULL, releases it and makes a new one. NULL if the file has fewer bytes, or cannot be mapped. */
const char *map_bytes(struct mapping **mapping, int fd, uint64_t offset, size_t size);

/* A mapping of all that the file has now, for a user who wants to keep pointers into it. NULL if
 * the file is too small to be worth that, or cannot be mapped. */
struct mapping *map_whole_file(int fd);
/* The bytes of such a mapping, and none for any other. */
bitsift_key whole_file_of(const struct mapping *mapping);

struct mapping *share_mapping(struct mapping *mapping);
/* Sets `*mapping` to NULL. Does nothing if it is NULL already. */
void release_mapping(struct mapping **mapping);

#endif
