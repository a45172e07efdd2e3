/* Freeing large blocks on another thread. The kernel takes a quarter of a second to get a gigabyte
 * back, and an add that drops a burst's stages must not stall the server for that long. */
#ifndef FREEING_H
#define FREEING_H

/* Until start_deferred_frees, free_block on this thread only collects the large blocks. */
void defer_frees(void);
void start_deferred_frees(void);

/* For memory from the server's allocator. */
void free_block(void *memory);

#endif
