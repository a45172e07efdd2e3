/* A mapped stretch of a list, shared by the batches whose text lies in it. It saves the copy that
 * a read makes, and lets the threads fetch their text at the same time. */
#ifndef WINDOW_H
#define WINDOW_H

#include <stddef.h>
#include <stdint.h>

struct window;

/* `size` bytes of the file from `offset` on. Moves `*window`, which starts as NULL, if they are not
 * in it. NULL if the file has fewer, or cannot be mapped. */
char *view_file(struct window **window, int fd, uint64_t offset, size_t size);

struct window *share_window(struct window *window);
/* Sets `*window` to NULL, and takes that too. */
void release_window(struct window **window);

#endif
