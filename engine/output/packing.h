/* Writes text to a file, compressed or not. The file's bytes depend only on the text, and not on
 * the pieces that it came in. Each call dies on failure. */
#ifndef OUTPUT_PACKING_H
#define OUTPUT_PACKING_H

#include "compression/compression.h"
#include "input/digest.h"

struct packing;

/* `compression` is NULL for plain text, and otherwise one that this build has. The name is for
 * messages. */
struct packing *open_packing(int fd, const char *name, const struct compression *compression,
                             unsigned threads);
void write_packed(struct packing *packing, const char *text, size_t size);
/* Returns the digest of the file. */
struct digest finish_packing(struct packing *packing);
/* It leaves the descriptor open. */
void close_packing(struct packing *packing);

#endif
