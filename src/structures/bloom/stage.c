#include "structures/bloom/stage.h"

#include "base/status.h"

#include <string.h>

/* The way of a few keys through a large stage that is still in its file. */
static bitsift_status visit_pages(struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent,
                                  bool add) {
    const struct bs_shape *shape = &stage->shape;
    const bitsift_hash *hashes = bs_bundle_hashes(bundle);
    unsigned bits_per_key = shape->layout->bits_per_key(shape);
    uint64_t indexes[BITSIFT_MAX_HASHES];
    /* Every page is read first, so that a failure changes nothing. */
    for (size_t key = 0; key < bundle->keys.count; key++) {
        shape->layout->list_bits(shape, hashes[key], indexes);
        for (unsigned i = 0; i < bits_per_key; i++)
            BS_TRY(bs_dense_cache_page(&stage->bits, indexes[i] / 64 / BS_PAGE_WORDS));
    }
    for (size_t key = 0; key < bundle->keys.count; key++) {
        shape->layout->list_bits(shape, hashes[key], indexes);
        absent[key] = 0;
        for (unsigned i = 0; i < bits_per_key; i++) {
            uint64_t word = indexes[i] / 64, mask = UINT64_C(1) << indexes[i] % 64;
            uint64_t *page = bs_dense_page(&stage->bits, word / BS_PAGE_WORDS);
            absent[key] |= !(page[word % BS_PAGE_WORDS] & mask);
            if (add)
                page[word % BS_PAGE_WORDS] |= mask;
        }
        if (add)
            stage->count += absent[key];
    }
    return BITSIFT_OK;
}

bitsift_status bs_stage_add(struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent) {
    const struct bs_layout *layout = stage->shape.layout;
    size_t count = bundle->keys.count;
    BS_TRY(bs_dense_expect(&stage->bits, count * stage->shape.probes));
    if (stage->bits.words)
        stage->count += layout->add(stage, bundle, absent);
    else
        BS_TRY(visit_pages(stage, bundle, absent, true));
    if (bs_dense_wants_changes(&stage->bits))
        layout->note_changes(stage, bs_bundle_hashes(bundle), count, absent);
    return BITSIFT_OK;
}

/* Lists where the flags are zero. A search is quicker when few are, as among keys that
 * are absent. */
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

/* Makes the probes from `first` on for the `count` keys that earlier probes did not rule out. */
static void test_candidates(const struct bs_stage *stage, const struct bs_bundle *bundle,
                            size_t count, unsigned first, uint8_t *absent) {
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    uint16_t positions[BS_BUNDLE_KEYS];
    uint8_t answers[BS_BUNDLE_KEYS];
    count = find_zeros(absent, bundle->keys.count, count, positions);
    /* The first probes have left bytes hashed. Integers are cheaper to hash again than to store. */
    for (size_t i = 0; i < count; i++) {
        if (bundle->keys.type == BS_INT_ITEMS)
            hashes[i] =
                bs_hash_int(((const int64_t *)bundle->keys.items)[positions[i]], bundle->seed);
        else
            hashes[i] = ((const bitsift_hash *)bundle->keys.items)[positions[i]];
    }
    struct bs_bundle candidates = {.kernel = bundle->kernel,
                                   .keys = {BS_HASH_ITEMS, hashes, count}};
    stage->shape.layout->test(stage, &candidates, first, stage->shape.probes, answers);
    for (size_t i = 0; i < count; i++)
        absent[positions[i]] = answers[i];
}

bitsift_status bs_stage_test(struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent) {
    const struct bs_layout *layout = stage->shape.layout;
    unsigned probes = stage->shape.probes;
    size_t count = bundle->keys.count;
    BS_TRY(bs_dense_expect(&stage->bits, count * probes));
    if (!stage->bits.words)
        return visit_pages(stage, bundle, absent, false);
    /* The first probes rule out most absent keys, so only the other keys cost more cache misses. */
    unsigned screening = (unsigned)bs_min(layout->screening_probes, probes);
    size_t ruled_out = layout->test(stage, bundle, 0, screening, absent);
    if (screening == probes || ruled_out == count)
        return BITSIFT_OK;
    if (ruled_out == 0)
        layout->test(stage, bundle, screening, probes, absent);
    else
        test_candidates(stage, bundle, count - ruled_out, screening, absent);
    return BITSIFT_OK;
}
