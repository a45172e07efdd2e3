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

/* The same in two steps, for a query that cannot be made inside a call, as in an event loop.
 *
 * The first gives BITSIFT_NO if the key is known to be missing. With BITSIFT_YES it fills in the
 * ticket, and the query may start. Two lookups of one key whose tickets have the same bytes may
 * share a query, as the guard has been told of no add of that key between them. */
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
