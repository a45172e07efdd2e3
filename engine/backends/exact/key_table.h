/* An exact set of keys, within a budget of memory. */
#ifndef BACKENDS_EXACT_KEY_TABLE_H
#define BACKENDS_EXACT_KEY_TABLE_H

#include "backends/exact/hashing.h"
#include "backends/exact/key_store.h"

struct key_table {
    const struct hashing *hashing;
    uint64_t budget;
    struct bucket *buckets;
    uint64_t bucket_count, count;
    struct key_store store;
};

/* Some of the keys in two arrays. */
struct hashed_keys {
    const bitsift_key *keys;
    const bitsift_hash *hashes;
    const uint32_t *order; /* their indexes, rising; each answer goes to the same index */
    size_t count;
    uint64_t stored_bytes; /* that they would take if all were copied */
};

struct key_table *make_key_table(const struct hashing *hashing, uint64_t budget);
void free_key_table(struct key_table *table);

/* Empties the table, and sizes it for that many keys of that many bytes in all, or as many of them
 * as will fit. It still grows if more come. */
void expect_keys(struct key_table *table, uint64_t count, uint64_t bytes);
/* Says whether the table can now take the keys, even if all are new. */
bool make_room(struct key_table *table, const struct hashed_keys *keys, bool may_pass_budget);

/* Each gives 1 for a key that the table did not have. Only the first adds it, for which there must
 * be room. Several threads may run the second at once. */
void add_new_keys(struct key_table *table, const struct hashed_keys *keys, uint8_t *is_new);
void find_new_keys(const struct key_table *table, const struct hashed_keys *keys, uint8_t *is_new);

uint64_t table_bytes(const struct key_table *table);

#endif
