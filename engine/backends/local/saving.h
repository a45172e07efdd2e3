/* Writes sets to files without destroying anything else. Each call dies on failure. */
#ifndef BACKENDS_LOCAL_SAVING_H
#define BACKENDS_LOCAL_SAVING_H

#include "backends/backend.h"
#include "backends/old_set.h"

/* For a set that was opened for writing. */
void commit_set(bitsift_set *set, const char *path);

/* Call it before any work is done: dies if save_set would refuse the path. */
void check_can_save(const char *path, bool may_replace);
/* `source` and `heir` may be NULL. The old set stays locked from when the heir is told until it is
 * gone. False if the heir could not settle, and nothing was written. */
bool save_set(const bitsift_set *set, const char *path, bool may_replace, const char *source,
              const struct heir *heir);

/* A backend's `recall`. */
struct old_set recall_saved_set(const char *path, const struct job *job, key_visitor *visit,
                                void *context);

/* Writes the set, or unless `write_set` is NULL its export, for no more readers than the files
 * among the `sources` have. Those may also be pipes or addresses. It returns a status, and does not
 * die. */
bitsift_status derive_file(const bitsift_set *set, const char *path, bool may_replace,
                           bitsift_exporter *write_set, const char *const *sources, size_t count);

/* For a file that exists. True even of a set that is damaged, or from a later version. */
bool holds_a_set(const char *path);

/* The caller frees it. */
struct buffer note_of(bitsift_set *set, const char *name, const char *path);

#endif
