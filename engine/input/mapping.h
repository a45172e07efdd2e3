/* A mapped file, for a user who wants to keep pointers into it. The reader shares it too. The last
 * user to release a mapping unmaps it. */
#ifndef INPUT_MAPPING_H
#define INPUT_MAPPING_H

#include "bitsift.h"

struct mapping;

/* Maps the file's first `size` bytes. NULL if that cannot be done. */
struct mapping *map_file(int fd, size_t size);
bitsift_key mapped_bytes(const struct mapping *mapping);
/* False if the file has been written anew since it was mapped. */
bool is_intact(const struct mapping *mapping);

struct mapping *share_mapping(struct mapping *mapping);
/* Sets `*mapping` to NULL. Does nothing if it is NULL already. */
void release_mapping(struct mapping **mapping);

#endif
