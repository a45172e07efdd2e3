/* A guard in front of a database.
 *
 * Its set holds every key that the database has. A key that the set denies never reaches the
 * database. A false positive reaches it once, and is then remembered as a miss.
 *
 * The guard never denies a key that the database has, provided that every insert goes through a
 * guard on the same set or file. In any doubt it asks the database. What that takes depends on the
 * set:
 *
 * - A set in memory serves the threads of one process. In a child of fork, a change gives
 *   BITSIFT_ERROR_FORKED, and all lookups go to the database once the parent has inserted a key.
 * - A file's reader serves any number of processes. The guard catches up with the file at each
 *   lookup, and remembers no misses. For a change it opens the file as a writer, which waits
 *   for any other writer, and commits.
 * - A file's writer is committed by each change. After a fork it is like a set in memory.
 *
 * Any thread may call a guard. */
#ifndef BITSIFT_GUARD_H
#define BITSIFT_GUARD_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "keys.h"

typedef struct bitsift_guard bitsift_guard;

/* Makes a guard. Free it with bitsift_guard_free. The set must outlive the guard. It must have
 * BITSIFT_THREAD_SAFE if it is also used directly meanwhile. A set may have several guards, but
 * this call needs the set to itself.
 *
 * The guard remembers up to `max_misses` misses, and always the half of those that were used most
 * lately. BITSIFT_ERROR_ARGUMENT unless that is from 2 to twice BITSIFT_MAX_ALLOWED_KEYS.
 * BITSIFT_ERROR_UNSUPPORTED for a set with a window, which would come to deny the database's keys.
 */
bitsift_status bitsift_guard_create(bitsift_set *set, size_t max_misses, bitsift_guard **guard);

/* Frees the guard but not the set. No other call on it may be under way. It takes NULL too. */
void bitsift_guard_free(bitsift_guard *guard);

/* ---- Lookups ---- */

/* BITSIFT_NO if the key is known to be missing. Otherwise it calls `load`, and returns what that
 * does: BITSIFT_YES if the database has the key, BITSIFT_NO if not, or an error. No lock is held
 * during `load`. */
bitsift_status bitsift_guard_get(bitsift_guard *guard, const void *key, size_t size,
                                 bitsift_status (*load)(void *context, bitsift_key key),
                                 void *context);

/* The same in two steps, for a query that cannot be made inside a call, as in an event loop.
 *
 * The first gives BITSIFT_NO if the key is known to be missing. Otherwise it gives BITSIFT_YES and
 * fills in the ticket, and the query may start. Two lookups of one key whose tickets have the same
 * bytes may share a query, as no insert of that key can have come between them. */
typedef struct bitsift_guard_ticket {
    bitsift_hash hash;
    uint64_t adds, may_remember;
} bitsift_guard_ticket;

bitsift_status bitsift_guard_begin(bitsift_guard *guard, const void *key, size_t size,
                                   bitsift_guard_ticket *ticket);

/* Tells the guard the query's result, which is what `load` would return. A ticket holds nothing, so
 * this may be left out for a query that failed or was shared. */
void bitsift_guard_end(bitsift_guard *guard, const void *key, size_t size,
                       const bitsift_guard_ticket *ticket, bitsift_status result);

/* Forgets all misses. The guard does so by itself when the set is changed directly. */
void bitsift_guard_forget(bitsift_guard *guard);

typedef struct bitsift_guard_counts {
    uint64_t blocked;    /* denied by the set */
    uint64_t remembered; /* denied as a known false positive */
    uint64_t leaked;     /* reached the database, and was missing */
    uint64_t found;      /* reached the database, and was there */
} bitsift_guard_counts;

/* What became of the lookups since the guard was made. */
bitsift_guard_counts bitsift_guard_describe(bitsift_guard *guard);

/* BITSIFT_OK if the guard trusts its set. Otherwise it is why not: the error of the set or its
 * file, that of a bitsift_guard_add since the last rebuild, BITSIFT_ERROR_FORKED for an outdated
 * copy, or BITSIFT_ERROR_MISMATCH for a rebuilt file that has been replaced by one that was not
 * rebuilt. Unless it is NULL, `*unchecked` gets the number of lookups that went to the database for
 * that. */
bitsift_status bitsift_guard_doubt(bitsift_guard *guard, uint64_t *unchecked);

/* ---- Changes ---- */

typedef struct bitsift_guard_insert bitsift_guard_insert;

/* Call it before the database commits new keys. It adds them to the set, so that no moment is left
 * in which the database has them and the guard denies them. If it fails, do not commit. */
bitsift_status bitsift_guard_begin_insert(bitsift_guard *guard, const bitsift_key *keys,
                                          size_t count, bitsift_guard_insert **insert);

/* Call it once the database has committed or rolled back. The keys stay in the set either way. */
void bitsift_guard_end_insert(bitsift_guard *guard, bitsift_guard_insert *insert);

/* For a key that the database has already. It returns what bitsift_add does. Until it has, the key
 * may be denied, and a kill before that leaves a file without the key. After a failure, the set's
 * guards and their copies trust it only once it has been rebuilt. */
bitsift_status bitsift_guard_add(bitsift_guard *guard, const void *key, size_t size);

/* Call it as soon as the database has committed a deletion, once for each time that the key was
 * added. It returns what bitsift_remove does. But in the first minute after a rebuild it leaves the
 * key and gives BITSIFT_YES, as the deletion may have come before the rebuild read the database. */
bitsift_status bitsift_guard_remove(bitsift_guard *guard, const void *key, size_t size);

/* ---- Rebuilding ----
 *
 * A rebuild fills a second set, the draft, with the database's keys, while lookups and inserts go
 * on. The draft then gets the keys of the recent inserts, and takes the place of the set. Recent
 * inserts are those that were under way at some time since ten minutes before the rebuild began. So
 * the keys may come from a snapshot of the database that is up to that old. */

/* Sets `*mark` for bitsift_guard_end_rebuild, which must follow. BITSIFT_NO if there were too many
 * inserts in the last ten minutes to keep them all. The draft must then start as a copy of the set,
 * unless the database is read after this call. */
bitsift_status bitsift_guard_begin_rebuild(bitsift_guard *guard, uint64_t *mark);

/* Makes all the set's guards use the draft, which must be in memory and outlive them. The old set
 * may then be freed. A NULL draft gives the rebuild up, and so does a failure.
 *
 * Other processes may be inserting the keys of a file, so that cannot be replaced. Add the keys to
 * the file, commit, and give the guard's own set as the draft.
 *
 * BITSIFT_ERROR_ARGUMENT unless the draft has the set's structure, seed and rules for keys, as a
 * copy does that was cleared. BITSIFT_ERROR_MISMATCH if the set was changed directly meanwhile,
 * or an add failed. */
bitsift_status bitsift_guard_end_rebuild(bitsift_guard *guard, uint64_t mark, bitsift_set *draft);

#endif
