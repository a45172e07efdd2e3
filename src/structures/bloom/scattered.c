#include "structures/bloom/scattered.h"

/* The ring holds the bits between their prefetch and their use, and any one key's bits. */
enum { RING_BITS = 256, BITS_AHEAD = 64, GROUP_BITS = 8 };

struct indexer {
    uint64_t bits, reciprocal;
    uint64_t kept_bits; /* of the sum of the two hashes */
    bool has_32_bit_indexes;
};

static struct indexer indexer_for(const struct bs_shape *shape) {
    uint64_t bits = shape->bytes * 8;
    return (struct indexer){.bits = bits,
                            .reciprocal = UINT64_MAX / bits,
                            .kept_bits = shape->is_imported ? UINT64_MAX : INT64_MAX,
                            .has_32_bit_indexes = shape->has_32_bit_indexes};
}

BS_INLINE uint64_t index_at(struct indexer indexer, bitsift_hash hash, unsigned i) {
    uint64_t combined = (hash.low + i * hash.high) & indexer.kept_bits;
    if (indexer.has_32_bit_indexes) {
        uint32_t narrow = (uint32_t)hash.low + (i + 1) * (uint32_t)(hash.low >> 32);
        combined = narrow >> 31 ? ~narrow : narrow;
    }
    /* combined % bits without dividing: the estimated quotient is at most one too small. */
    uint64_t rest = combined - bs_multiply(combined, indexer.reciprocal).high * indexer.bits;
    return rest >= indexer.bits ? rest - indexer.bits : rest;
}

void bs_scattered_list_bits(const struct bs_shape *shape, bitsift_hash hash, uint64_t *indexes) {
    struct indexer indexer = indexer_for(shape);
    for (unsigned i = 0; i < shape->probes; i++)
        indexes[i] = index_at(indexer, hash, i);
}

/* Visits each key's bits from `first` up to `last`. Each round of the loop uses the bits of one
 * key, and prefetches those of the key that is `lead` further on. */
BS_INLINE size_t sweep(const struct bs_shape *shape, uint64_t *words, const bitsift_hash *hashes,
                       size_t count, unsigned first, unsigned last, uint8_t *absent, bool add) {
    const struct indexer indexer = indexer_for(shape);
    const unsigned per_key = last - first;
    const size_t lead = bs_divide_up(BITS_AHEAD, per_key);
    uint64_t ring[RING_BITS];
    size_t located = 0, fetched = 0, used = 0, absent_count = 0;
    for (size_t key = 0; key < count + lead; key++) {
        if (key >= lead) {
            uint64_t clear = 0;
            for (unsigned i = 0; i < per_key; i++) {
                /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): fetched before */
                uint64_t index = ring[used++ % RING_BITS], mask = UINT64_C(1) << index % 64;
                clear |= mask & ~words[index / 64];
                if (add)
                    words[index / 64] |= mask;
            }
            absent[key - lead] = clear != 0;
            absent_count += clear != 0;
        }
        for (unsigned i = first; key < count && i < last; i++)
            ring[located++ % RING_BITS] = index_at(indexer, hashes[key], i);
        /* Back to back, so that their TLB misses overlap. */
        if (located - fetched >= GROUP_BITS || key + 1 == count)
            while (fetched < located)
                __builtin_prefetch(words + ring[fetched++ % RING_BITS] / 64);
    }
    return absent_count;
}

size_t bs_scattered_add(const struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent) {
    return sweep(&stage->shape, stage->bits.words, bundle->keys.items, bundle->keys.count, 0,
                 stage->shape.probes, absent, true);
}

size_t bs_scattered_test(const struct bs_stage *stage, struct bs_bundle *bundle, unsigned first,
                         unsigned last, uint8_t *absent) {
    return sweep(&stage->shape, stage->bits.words, bundle->keys.items, bundle->keys.count, first,
                 last, absent, false);
}

unsigned bs_scattered_bits_per_key(const struct bs_shape *shape) {
    return shape->probes;
}

void bs_scattered_note_changes(struct bs_stage *stage, const bitsift_hash *hashes, size_t count,
                               const uint8_t *is_new) {
    struct indexer indexer = indexer_for(&stage->shape);
    for (size_t key = 0; key < count; key++) {
        if (!is_new[key])
            continue;
        for (unsigned i = 0; i < stage->shape.probes; i++)
            bs_dense_note_change(&stage->bits, index_at(indexer, hashes[key], i) / 64);
    }
}
