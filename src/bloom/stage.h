/* One fixed-size Bloom filter of either layout. */
#ifndef BS_STAGE_H
#define BS_STAGE_H

#include "bloom/bits.h"
#include "bloom/plan.h"
#include "kernels/kernels.h"

/* The most keys in one call, so that working arrays fit the stack and the first-level cache. */
enum { BS_BLOCK_KEYS = 512 };

struct bs_stage {
    struct bs_shape shape;
    uint64_t count;
    struct bs_bits bits;
};

static inline uint64_t bs_stage_room(const struct bs_stage *stage) {
    return stage->shape.capacity - bs_min(stage->count, stage->shape.capacity);
}

/* Keys on their way through the stages. Bytes are hashed into `storage` by the first stage to see
 * them, and from then on `keys` is those hashes. The classic layout takes only hashes. */
struct bs_block {
    const struct bs_kernel *kernel;
    uint64_t seed;
    struct bs_keys keys;
    bitsift_hash *storage;
    const bitsift_hash *other_hashes; /* by bs_other_seed, or NULL */
};

const bitsift_hash *bs_block_hashes(struct bs_block *block);

/* Each answers 1 for a key that had a clear bit, and fails only while the bits are not loaded. */
bitsift_status bs_stage_add(struct bs_stage *stage, struct bs_block *block, uint8_t *absent);
bitsift_status bs_stage_test(struct bs_stage *stage, struct bs_block *block, uint8_t *absent);

/* For the next commit. Only while some pages are unchanged. */
void bs_stage_note_changes(struct bs_stage *stage, const bitsift_hash *hashes, size_t count,
                           const uint8_t *is_new);

#endif
