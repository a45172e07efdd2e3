/* Writes sets to files without destroying anything else. Each call dies on failure. */
#ifndef BACKENDS_LOCAL_SAVING_H
#define BACKENDS_LOCAL_SAVING_H

#include "bitsift.h"

/* For a set that was opened for writing. */
void commit_set(bitsift_set *set, const char *path);

/* Call it before any work is done: dies if save_set would refuse the path. */
void check_can_save(const char *path, bool may_replace);
void save_set(const bitsift_set *set, const char *path, bool may_replace);

/* True even of a set that is damaged, or from a later version. */
bool holds_a_set(const char *path);

#endif
