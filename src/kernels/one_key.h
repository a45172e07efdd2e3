/* Part of loops.h: one key's visit to a blocked stage. While one call waits for memory, the
 * processor starts on the caller's next ones. The fewer instructions a call has, the more of them
 * overlap, so these are written to be short. */
#ifndef BS_ONE_KEY_H
#define BS_ONE_KEY_H

#include "kernels/filter_loops.h"

BS_INLINE bool add_to_segments(uint64_t *words, struct bs_grid grid, unsigned segments,
                               bitsift_hash hash) {
    vector clear = vector_zero();
    hash = bs_spread(hash, grid.salt);
    for (unsigned s = 0; s < segments; s++)
        clear = vector_or(clear, visit(locate(words, &grid, s, hash), true));
    return !vector_is_zero(clear);
}

BS_INLINE bool segments_have(uint64_t *words, struct bs_grid grid, unsigned segments,
                             bitsift_hash hash) {
    hash = bs_spread(hash, grid.salt);
    for (unsigned s = 0; s + 1 < segments; s++)
        if (!vector_is_zero(visit(locate(words, &grid, s, hash), false)))
            return false;
    return vector_is_zero(visit(locate(words, &grid, segments - 1, hash), false));
}

static bool add_key(uint64_t *words, const struct bs_geometry *geometry, bitsift_hash hash) {
    return add_to_segments(words, bs_grid_of(*geometry), geometry->segments, hash);
}

static bool has_key(uint64_t *words, const struct bs_geometry *geometry, bitsift_hash hash) {
    return segments_have(words, bs_grid_of(*geometry), geometry->segments, hash);
}

BS_INLINE bitsift_status visit_stage(const struct bs_lone_stage *stage, unsigned segments,
                                     bitsift_hash hash, bool add) {
    if (!add)
        return segments_have(stage->words, stage->grid, segments, hash);
    bool is_new = add_to_segments(stage->words, stage->grid, segments, hash);
    *stage->count += is_new;
    return is_new;
}

/* A function of its own, so that only keys that need a call to be hashed pay for a stack frame. */
__attribute__((flatten, noinline)) static bitsift_status
visit_by_any_hash(const struct bs_lone_stage *stage, const void *key, size_t size, bool add) {
    return visit_stage(stage, stage->grid.segments, hash_bytes(key, size, stage->seed), add);
}

BS_INLINE bitsift_status visit_by_bytes(const struct bs_lone_stage *stage, unsigned segments,
                                        const void *key, size_t size, bool add) {
    if (!bs_has_three_pieces(size, stage->seed))
        return visit_by_any_hash(stage, key, size, add);
    return visit_stage(stage, segments, hash_bytes(key, size, 0), add);
}

#define DEFINE_ONE_KEY_CALLS(name, segments)                                                       \
    static bitsift_status add_int_##name(const struct bs_lone_stage *stage, int64_t key) {         \
        return visit_stage(stage, segments, bs_hash_int(key, stage->seed), true);                  \
    }                                                                                              \
    static bitsift_status has_int_##name(const struct bs_lone_stage *stage, int64_t key) {         \
        return visit_stage(stage, segments, bs_hash_int(key, stage->seed), false);                 \
    }                                                                                              \
    __attribute__((flatten)) static bitsift_status add_bytes_##name(                               \
        const struct bs_lone_stage *stage, const void *key, size_t size) {                         \
        return visit_by_bytes(stage, segments, key, size, true);                                   \
    }                                                                                              \
    __attribute__((flatten)) static bitsift_status has_bytes_##name(                               \
        const struct bs_lone_stage *stage, const void *key, size_t size) {                         \
        return visit_by_bytes(stage, segments, key, size, false);                                  \
    }

DEFINE_ONE_KEY_CALLS(one, 1)
DEFINE_ONE_KEY_CALLS(two, 2)
DEFINE_ONE_KEY_CALLS(any, stage->grid.segments)

#define ONE_KEY_CALLS(name)                                                                        \
    { add_int_##name, has_int_##name, add_bytes_##name, has_bytes_##name }

#endif
