/* The library's calls for a set that a server shares out: digests that stand for long keys, what an
 * add would answer, and adds that are repeated from a log. They serve the module and its client in
 * the tool. This header is not installed, and the shared library does not export them. */
#ifndef BITSIFT_SHARING_H
#define BITSIFT_SHARING_H

#include "bitsift_front_ends.h"

/* ---- Digests ---- */

/* All that a set needs of a key. A set whose seed is 0 or BITSIFT_AUTO_SEED may have stages of
 * both, now or later, so there is a hash for each. For any other set the two are the same. In a set
 * that compares texts, a digest stands for one feature. */
typedef struct bitsift_digest {
    bitsift_hash unseeded, seeded;
} bitsift_digest;

/* A lookup in a set of another kind may try several names, or else its keys are short. */
static inline bool bitsift_takes_digests(const bitsift_info *info) {
    return info->keys == BITSIFT_KEYS_TEXT || info->keys == BITSIFT_KEYS_URL;
}

/* For such a set, and keys that are in their normal form. It fails as an add would. */
bitsift_status bitsift_digest_batch(const bitsift_info *info, const bitsift_key *normal_forms,
                                    size_t count, bitsift_digest *digests);

/* A batch, as keys or else as digests. The other pointer is NULL. */
typedef struct bitsift_items {
    const bitsift_key *keys;
    const bitsift_digest *digests;
    size_t count;
} bitsift_items;

static inline bitsift_items bitsift_slice_items(bitsift_items items, size_t first, size_t count) {
    if (items.digests)
        return (bitsift_items){.digests = items.digests + first, .count = count};
    return (bitsift_items){.keys = items.keys + first, .count = count};
}

/* As bitsift_add_batch, or with `only_new` as bitsift_add_if_new_batch. */
bitsift_status bitsift_add_items(bitsift_set *set, bitsift_items items, bool only_new,
                                 uint8_t *is_new, size_t *done);

/* As bitsift_may_contain_batch. A digest is matched against the allowlist by the set's hash. */
bitsift_status bitsift_may_contain_items(const bitsift_set *set, bitsift_items items,
                                         uint8_t *found);

/* ---- What adds would do ----
 *
 * A window's clock counts milliseconds, or new keys. In any other set it stands at 0. */

#define BITSIFT_NEVER UINT64_MAX

typedef struct bitsift_outlook {
    bitsift_hash hash; /* which tells the set's keys apart */
    uint64_t expiry;   /* an add calls the key new once the clock has reached this */
} bitsift_outlook;

/* Changes nothing, and stops at the first key that an add would refuse as no key. */
bitsift_status bitsift_foresee(const bitsift_set *set, bitsift_items items,
                               bitsift_outlook *outlooks, size_t *done);

uint64_t bitsift_clock(const bitsift_set *set);

/* The expiry of a key whose age starts at this clock. */
uint64_t bitsift_expiry_from(const bitsift_set *set, uint64_t clock);

/* How many new keys the set's options leave room for, growth included. It counts no further than
 * `wanted`, and gives that too if the room depends on the keys. */
uint64_t bitsift_room(const bitsift_set *set, uint64_t wanted);

/* ---- Logs ---- */

/* Repeats the adds that another set has taken. If that had the same bytes and rules, this one ends
 * with the same bytes again. If it had other false positives or sizes, still no key is lost:
 *
 * - A Bloom filter that is full is overfilled. A table or a window loses its limits for good.
 * - A key that was new there starts its age, or counts a copy, whatever this set makes of it. Any
 *   other key counts no further copy, and does not move a window's clock.
 *
 * The last needs `was_new`, the other set's answers. Where that is NULL, each key is given to
 * bitsift_add. */
bitsift_status bitsift_add_again(bitsift_set *set, bitsift_items items, const uint8_t *was_new);

#endif
