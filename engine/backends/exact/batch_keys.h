/* The keys of a batch as they are compared: in their normal forms, hashed, and sorted by part. */
#ifndef BACKENDS_EXACT_BATCH_KEYS_H
#define BACKENDS_EXACT_BATCH_KEYS_H

#include "backends/exact/key_table.h"
#include "run/batch.h"

enum { MOST_PARTS = 16 };

struct batch_keys {
    const bitsift_key *forms;
    size_t count;
    struct hashed_keys shares[MOST_PARTS];
    struct buffer own_forms, written_forms, order;
};

/* Fills in `hashes`, whose `own` becomes a struct batch_keys. It stops at a key that is not of the
 * kind, with a failure. */
void prepare_batch_keys(const bitsift_info *info, const struct hashing *hashing, size_t part_count,
                        const struct records *records, struct hashes *hashes);

#endif
