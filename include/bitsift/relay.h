/* A relay lets several threads add one ordered stream of batches to a set.
 *
 * The batches follow each other through the filter, each in a different part of it, so their cache
 * misses overlap. They still get the answers, and leave the bits, of bitsift_add_hash_batch calls
 * made in order. */
#ifndef BITSIFT_RELAY_H
#define BITSIFT_RELAY_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "keys.h"

typedef struct bitsift_relay bitsift_relay;

/* Makes a relay for the set, which must outlive it. Free it with bitsift_relay_free. */
bitsift_status bitsift_relay_create(bitsift_set *set, bitsift_relay **relay);

/* Frees the relay but not the set. No add may be under way. It takes NULL too. */
void bitsift_relay_free(bitsift_relay *relay);

/* As bitsift_add_hash_batch, but it needs `is_new`, and may overwrite `hashes`.
 *
 * The call for the next batch may start once this one has returned, or has called `hand_over`. That
 * function must only signal another thread and return. It is called at most once, and only for a
 * batch that will succeed. The calls may return in any order. Until all have, the only other call
 * allowed on the set is bitsift_hash_batch.
 *
 * Batches overlap only in a loaded blocked filter or table that has room for them, no allowlist and
 * no BITSIFT_THREAD_SAFE. In any other set they go one at a time.
 *
 * A table is the one exception to a batch's success: it may find no memory to count copies in. That
 * batch and those behind it then fail with `*done` at 0, as does every later call on the set. */
bitsift_status bitsift_relay_add(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                 uint8_t *is_new, size_t *done, void (*hand_over)(void *context),
                                 void *context);

/* The same, as bitsift_add_if_new_hash_batch. */
bitsift_status bitsift_relay_add_if_new(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                        uint8_t *is_new, size_t *done,
                                        void (*hand_over)(void *context), void *context);

#endif
