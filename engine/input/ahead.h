/* Unpacks compressed files on threads of their own, ahead of the reader. */
#ifndef INPUT_AHEAD_H
#define INPUT_AHEAD_H

#include "input/lists.h"

struct ahead;

/* NULL if there is nothing to gain, or only one thread. The lists must outlive it. */
struct ahead *start_ahead(const struct lists *lists, unsigned threads);

/* A source of the list's unpacked bytes, or NULL if the caller is to open the list itself. It must
 * be called for each list in turn, and only once the last one's source has been closed. */
struct source *open_list_ahead(struct ahead *ahead, size_t index);

/* Waits for the threads to end. The last source must have been closed. */
void end_ahead(struct ahead *ahead);

#endif
