#include "bloom/stage.h"

#include "base/status.h"
#include "bloom/classic.h"

#include <string.h>

static void become_hashes(struct bs_block *block) {
    block->keys = (struct bs_keys){BS_FROM_HASHES, block->storage, block->keys.count};
}

const bitsift_hash *bs_block_hashes(struct bs_block *block) {
    if (block->keys.source != BS_FROM_HASHES) {
        block->kernel->hash_keys(block->keys, block->seed, block->storage);
        become_hashes(block);
    }
    return block->keys.items;
}

/* A key's probes are its lines in the blocked layout and its bits in the classic one. */
static unsigned probes_per_key(const struct bs_shape *shape) {
    return shape->hashes ? shape->hashes : shape->geometry.segments;
}

/* Its line counts from the start of the stage. */
static struct bs_place place_in_stage(const struct bs_shape *shape, unsigned segment,
                                      bitsift_hash hash) {
    struct bs_grid grid = bs_grid_of(shape->geometry);
    struct bs_place place = bs_place_in(&grid, segment, bs_spread(hash, grid.salt));
    place.line += segment * grid.segment_lines;
    return place;
}

static size_t bit_indexes(const struct bs_shape *shape, bitsift_hash hash, uint64_t *indexes) {
    if (shape->hashes) {
        bs_classic_indexes(shape, hash, indexes);
        return shape->hashes;
    }
    size_t count = 0;
    for (unsigned segment = 0; segment < shape->geometry.segments; segment++) {
        struct bs_place place = place_in_stage(shape, segment, hash);
        for (unsigned lane = 0; lane < BS_LINE_WORDS; lane++) {
            uint64_t mask = bs_lane_mask(place.positions, lane);
            if (mask)
                indexes[count++] = (place.line * BS_LINE_WORDS + lane) * 64 + bs_lowest_bit(mask);
        }
    }
    return count;
}

/* The way of a few keys through a large stage that is still in its file. */
static bitsift_status visit_pages(struct bs_stage *stage, struct bs_block *block, uint8_t *absent,
                                  bool add) {
    const bitsift_hash *hashes = bs_block_hashes(block);
    uint64_t indexes[BITSIFT_MAX_HASHES];
    /* Every page first, so that a failure changes nothing. */
    for (size_t key = 0; key < block->keys.count; key++)
        for (size_t i = bit_indexes(&stage->shape, hashes[key], indexes); i-- > 0;)
            BS_TRY(bs_bits_cache_page(&stage->bits, indexes[i] / 64 / BS_PAGE_WORDS));
    for (size_t key = 0; key < block->keys.count; key++) {
        absent[key] = 0;
        for (size_t i = bit_indexes(&stage->shape, hashes[key], indexes); i-- > 0;) {
            uint64_t offset = indexes[i] / 64, mask = UINT64_C(1) << indexes[i] % 64;
            uint64_t *page = bs_bits_page(&stage->bits, offset / BS_PAGE_WORDS);
            absent[key] |= !(page[offset % BS_PAGE_WORDS] & mask);
            if (add)
                page[offset % BS_PAGE_WORDS] |= mask;
        }
        stage->count += add && absent[key];
    }
    return BITSIFT_OK;
}

static size_t sweep(const struct bs_stage *stage, struct bs_block *block, unsigned first,
                    unsigned last, uint8_t *absent, bool add) {
    const struct bs_shape *shape = &stage->shape;
    uint64_t *words = stage->bits.words;
    if (shape->hashes && add)
        return bs_classic_add(shape, words, block->keys.items, block->keys.count, absent);
    if (shape->hashes)
        return bs_classic_test(shape, words, block->keys.items, block->keys.count, first, last,
                               absent);
    struct bs_sweep job = {words,          bs_grid_of(shape->geometry),
                           first,          last - first,
                           block->seed,    block->keys,
                           block->storage, absent};
    if (block->keys.source == BS_FROM_BYTES)
        become_hashes(block);
    return add ? block->kernel->add_keys(&job) : block->kernel->test_keys(&job);
}

void bs_stage_note_changes(struct bs_stage *stage, const bitsift_hash *hashes, size_t count,
                           const uint8_t *is_new) {
    const struct bs_shape *shape = &stage->shape;
    uint64_t indexes[BITSIFT_MAX_HASHES];
    for (size_t key = 0; key < count; key++) {
        for (unsigned s = 0; is_new[key] && s < shape->geometry.segments; s++)
            bs_bits_note_change(&stage->bits,
                                place_in_stage(shape, s, hashes[key]).line * BS_LINE_WORDS);
        if (shape->hashes && is_new[key])
            for (size_t i = bit_indexes(shape, hashes[key], indexes); i-- > 0;)
                bs_bits_note_change(&stage->bits, indexes[i] / 64);
    }
}

bitsift_status bs_stage_add(struct bs_stage *stage, struct bs_block *block, uint8_t *absent) {
    unsigned probes = probes_per_key(&stage->shape);
    BS_TRY(bs_bits_expect(&stage->bits, block->keys.count * probes));
    if (stage->bits.words)
        stage->count += sweep(stage, block, 0, probes, absent, true);
    else
        BS_TRY(visit_pages(stage, block, absent, true));
    if (stage->bits.unchanged)
        bs_stage_note_changes(stage, bs_block_hashes(block), block->keys.count, absent);
    return BITSIFT_OK;
}

/* A search is quicker for the few false positives among absent keys. */
static size_t find_zeros(const uint8_t *flags, size_t count, size_t zeros, uint16_t *positions) {
    size_t found = 0;
    if (zeros * 16 < count) {
        for (const uint8_t *at = flags; found < zeros; at++) {
            at = memchr(at, 0, count - (size_t)(at - flags));
            positions[found++] = (uint16_t)(at - flags);
        }
        return found;
    }
    for (size_t i = 0; i < count; i++) {
        positions[found] = (uint16_t)i;
        found += !flags[i];
    }
    return found;
}

bitsift_status bs_stage_test(struct bs_stage *stage, struct bs_block *block, uint8_t *absent) {
    unsigned probes = probes_per_key(&stage->shape);
    size_t count = block->keys.count;
    BS_TRY(bs_bits_expect(&stage->bits, count * probes));
    if (!stage->bits.words)
        return visit_pages(stage, block, absent, false);
    /* One line, or two classic bits, rule out most absent keys; only the rest cost more misses. */
    unsigned screening = (unsigned)bs_min(stage->shape.hashes ? 2 : 1, probes);
    size_t ruled_out = sweep(stage, block, 0, screening, absent, false);
    if (screening == probes || ruled_out == count)
        return BITSIFT_OK;
    if (ruled_out == 0) {
        sweep(stage, block, screening, probes, absent, false);
        return BITSIFT_OK;
    }
    bitsift_hash candidates[BS_BLOCK_KEYS];
    uint16_t positions[BS_BLOCK_KEYS];
    uint8_t answers[BS_BLOCK_KEYS];
    size_t kept = find_zeros(absent, count, count - ruled_out, positions);
    bool has_ints = block->keys.source == BS_FROM_INTS;
    for (size_t i = 0; i < kept; i++)
        candidates[i] =
            has_ints ? bs_hash_int(((const int64_t *)block->keys.items)[positions[i]], block->seed)
                     : ((const bitsift_hash *)block->keys.items)[positions[i]];
    struct bs_block rest = {.kernel = block->kernel, .keys = {BS_FROM_HASHES, candidates, kept}};
    sweep(stage, &rest, screening, probes, answers, false);
    for (size_t i = 0; i < kept; i++)
        absent[positions[i]] = answers[i];
    return BITSIFT_OK;
}
