/* A key table that several threads add to at once, with the answers that one would get.
 *
 * It is cut into parts by hash, and each part is a table of its own. Every batch goes through the
 * parts in their order, and each part takes the batches in theirs. So a batch can start as soon as
 * the one before has left the first part. */
#ifndef BACKENDS_EXACT_PARTED_TABLE_H
#define BACKENDS_EXACT_PARTED_TABLE_H

#include "backends/exact/batch_keys.h"

struct parted_table;

size_t parts_for(unsigned threads);

/* It is sized for `count` keys, which take `bytes` if they are copied. */
struct parted_table *make_parted_table(const struct hashing *hashing, size_t part_count,
                                       uint64_t budget, uint64_t count, uint64_t bytes);
void free_parted_table(struct parted_table *table);
uint64_t parted_table_bytes(const struct parted_table *table);

/* These two are for one batch after another, in its turn at the set. The first says whether the
 * table can take the keys. If not, no batch is under way any more. The second adds the keys, and
 * gives up the turn as soon as it can, unless that is NULL. */
bool can_take(struct parted_table *table, const struct batch_keys *keys);
void add_batch(struct parted_table *table, const struct batch_keys *keys, struct mapping *mapping,
               struct turn *turn, uint8_t *is_new);

/* For a table that takes no more keys. Several threads may run it at once. */
void find_batch(const struct parted_table *table, const struct batch_keys *keys, uint8_t *is_new);

#endif
