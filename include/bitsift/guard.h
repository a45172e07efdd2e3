/* A guard in front of a database.
 *
 * Its set holds every key that the database has. A key that the set denies never reaches the
 * database. A false positive reaches it once, and is then remembered as a miss. Any thread may call
 * a guard. */
#ifndef BITSIFT_GUARD_H
#define BITSIFT_GUARD_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "keys.h"

typedef struct bitsift_guard bitsift_guard;

typedef struct bitsift_guard_counts {
    uint64_t blocked;    /* denied by the set */
    uint64_t remembered; /* denied as a known false positive */
    uint64_t leaked;     /* reached the database, and was missing */
    uint64_t found;      /* reached the database, and was there */
} bitsift_guard_counts;

/* Makes a guard. Free it with bitsift_guard_free. The set must outlive the guard. It must have
 * BITSIFT_THREAD_SAFE if it is also used directly meanwhile.
 *
 * The guard remembers up to `max_misses` misses, and always the half of those that were used most
 * lately. BITSIFT_ERROR_ARGUMENT unless that is from 2 to twice BITSIFT_MAX_ALLOWED_KEYS.
 * BITSIFT_ERROR_UNSUPPORTED for a set with a window, which would come to deny the database's keys.
 */
bitsift_status bitsift_guard_create(bitsift_set *set, size_t max_misses, bitsift_guard **guard);

/* Frees the guard but not the set. No other call on it may be under way. It takes NULL too. */
void bitsift_guard_free(bitsift_guard *guard);

/* BITSIFT_NO if the key is known to be missing. Otherwise it calls `load`, and returns what that
 * does: BITSIFT_YES if the database has the key, BITSIFT_NO if not, or an error. No lock is held
 * during `load`. */
bitsift_status bitsift_guard_get(bitsift_guard *guard, const void *key, size_t size,
                                 bitsift_status (*load)(void *context, bitsift_key key),
                                 void *context);

/* Call it once the database has the key. It adds the key to the set, and returns what bitsift_add
 * does. It also forgets that the key was missing, even if a lookup that found it missing is still
 * under way. */
bitsift_status bitsift_guard_add(bitsift_guard *guard, const void *key, size_t size);

/* Call it once the database no longer has the key, once for each time that it was added. It returns
 * what bitsift_remove does. */
bitsift_status bitsift_guard_remove(bitsift_guard *guard, const void *key, size_t size);

/* Forgets all misses. Call it when keys have come into the set by another way, such as
 * a refresh. */
void bitsift_guard_forget(bitsift_guard *guard);

/* What became of the lookups since the guard was made. */
bitsift_guard_counts bitsift_guard_describe(bitsift_guard *guard);

#endif
