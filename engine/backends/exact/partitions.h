/* Finds which keys of a long series are new, in bounded memory.
 *
 * The keys are dealt by their hashes to partitions, each a spill. Equal keys meet in one partition,
 * in their order, so each partition can be settled alone with a key table. It then gets an answer
 * for each of its keys, behind them in the same file. Whoever remembers each key's route can read
 * the answers back in the first order, so no key needs its number.
 *
 * A partition that has too many keys for a table deals the rest to partitions of its own. */
#ifndef BACKENDS_EXACT_PARTITIONS_H
#define BACKENDS_EXACT_PARTITIONS_H

#include "backends/exact/key_table.h"
#include "backends/exact/spill.h"

/* A route is the number of a partition, or this for a key that is known to be a repeat. */
enum { ROUTE_OF_REPEAT = UINT8_MAX, MOST_PARTITIONS = ROUTE_OF_REPEAT };

struct partition {
    struct spill spill;
    uint64_t key_count, key_bytes;
    uint64_t last_hash, last_size; /* of the key that was dealt last */
    struct spill_reader keys, answers;
};

struct partitions {
    struct spill_folder *folder;
    unsigned depth;
    size_t count, buffer_bytes;
    size_t longest_key;
    struct partition each[];
};

/* As many as the buffers allow, up to `most`. */
struct partitions *open_partitions(struct spill_folder *folder, unsigned depth, size_t most,
                                   uint64_t bytes_of_buffers);

/* Returns the key's route. A key that its partition has just had is a repeat. So one hot key can at
 * most double a partition, if it is shorter than a buffer. */
static inline uint8_t deal_key(struct partitions *partitions, bitsift_key key, bitsift_hash hash) {
    uint64_t mixed = mix_hash(hash, FIRST_PARTITION_USE + partitions->depth);
    uint8_t route = (uint8_t)scale_hash(mixed, partitions->count);
    struct partition *partition = &partitions->each[route];
    if (partition->last_hash == mixed && partition->last_size == key.size &&
        partition->key_count > 0 && has_just_written(&partition->spill, key))
        return ROUTE_OF_REPEAT;
    write_key(&partition->spill, key);
    partitions->longest_key =
        key.size > partitions->longest_key ? key.size : partitions->longest_key;
    partition->key_count++;
    partition->last_hash = mixed;
    partition->last_size = key.size;
    return route;
}

/* Ends the dealing, and works out the answers within `budget`. If the job must stop it gives up,
 * and returns false. */
bool settle_partitions(struct partitions *partitions, const struct hashing *hashing,
                       uint64_t budget, unsigned threads);

/* After this, each partition's `answers` can be read, and its `keys` too if they are wanted. */
void begin_answering(struct partitions *partitions, bool wants_keys);

/* 1 if the next key of that route was new. */
static inline uint8_t next_answer(struct partitions *partitions, uint8_t route) {
    return route == ROUTE_OF_REPEAT ? 0 : read_byte(&partitions->each[route].answers);
}

void close_partitions(struct partitions *partitions, unsigned threads);

#endif
