/* Keeps chunks until the answers for their keys are known, and then gives them back as they were.
 *
 * The keys go to partitions. Most keys stand in the text as they are, so the log leaves a hole
 * there, which is filled from the partition later. The input is thus written only once. */
#ifndef BACKENDS_EXACT_CHUNK_LOG_H
#define BACKENDS_EXACT_CHUNK_LOG_H

#include "backends/exact/sweeper.h"
#include "input/reader.h"

struct chunk_log {
    struct partitions *partitions;
    struct spill spill;
    struct spill_reader reader;
    struct sweeper sweeper;
    struct syntax syntax; /* of the last chunk that was written or read */
};

/* The log does not own the partitions. */
void open_chunk_log(struct chunk_log *log, struct partitions *partitions);
/* `may_be_new` has 0 for each key that is known to be a repeat. */
void log_chunk(struct chunk_log *log, const struct chunk *chunk, const bitsift_key *keys,
               const bitsift_hash *hashes, const uint8_t *may_be_new, size_t count);
/* The partitions must have been settled. */
void begin_replay(struct chunk_log *log);
/* False after the last chunk. `answers` gets one for each key. */
bool replay_chunk(struct chunk_log *log, struct chunk *chunk, struct buffer *answers);
void close_chunk_log(struct chunk_log *log);

#endif
