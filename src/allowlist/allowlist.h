/* An exact set of keys, found by the hashes that the set has already made of them. */
#ifndef BS_ALLOWLIST_H
#define BS_ALLOWLIST_H

#include "bitsift.h"

/* Who put a key on the list. */
enum bs_origin { BS_FROM_USER, BS_FROM_BLOCKLIST };

struct bs_allowed {
    bitsift_hash hash;
    uint32_t size;
    enum bs_origin origin;
    char key[];
};

struct bs_allowlist {
    const bitsift_allocator *allocator;
    struct bs_allowed **slots; /* open addressing; the number is zero or a power of two */
    size_t slot_count, count, key_bytes;
    bool changed; /* since the last commit */
};

static inline bitsift_key bs_allowed_key(const struct bs_allowed *entry) {
    return (bitsift_key){entry->key, entry->size};
}

/* Where `key` is NULL, the hash alone decides. */
bool bs_allowlist_has(const struct bs_allowlist *list, bitsift_hash hash, const bitsift_key *key);

/* Each says whether the list changed. A key that has both origins counts as the user's. */
bitsift_status bs_allowlist_insert(struct bs_allowlist *list, bitsift_hash hash, bitsift_key key,
                                   enum bs_origin origin);
bool bs_allowlist_remove(struct bs_allowlist *list, bitsift_hash hash, const bitsift_key *key);

/* Inserts every entry of `list` into `copy`. */
bitsift_status bs_allowlist_copy(const struct bs_allowlist *list, struct bs_allowlist *copy);
void bs_allowlist_clear(struct bs_allowlist *list);

/* In byte order, so that equal lists make equal files. Stops at a result other than BITSIFT_OK. */
bitsift_status bs_allowlist_visit(const struct bs_allowlist *list,
                                  bitsift_status (*visit)(void *context,
                                                          const struct bs_allowed *entry),
                                  void *context);

#endif
