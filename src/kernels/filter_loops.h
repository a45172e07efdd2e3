/* Part of loops.h: hashing keys, and their visits to a blocked stage. */
#ifndef BS_FILTER_LOOPS_H
#define BS_FILTER_LOOPS_H

#include "kernels/kernels.h"

/* A batch goes in groups: find and prefetch a group's lines, so that their TLB misses overlap, and
 * finish an earlier group. Sixteen lines measured best; much larger groups lose prefetches. The
 * ring holds a group and its lead. */
enum { RING_KEYS = 64 };

struct probe {
    uint64_t *words;
    uint64_t positions;
};

static inline bitsift_hash hash_bytes(const void *data, size_t size, uint64_t seed) {
    return bs_hash_bytes(data, size, seed, sum_products);
}

BS_INLINE bitsift_hash hash_at(enum bs_source source, const void *items, size_t i, uint64_t seed) {
    if (source == BS_FROM_HASHES)
        return ((const bitsift_hash *)items)[i];
    if (source == BS_FROM_INTS)
        return bs_hash_int(((const int64_t *)items)[i], seed);
    const bitsift_key *key = (const bitsift_key *)items + i;
    return hash_bytes(key->data, key->size, seed);
}

__attribute__((flatten)) static void hash_keys(struct bs_keys keys, uint64_t seed,
                                               bitsift_hash *hashes) {
    for (size_t i = 0; i < keys.count && keys.source == BS_FROM_INTS; i++)
        hashes[i] = hash_at(BS_FROM_INTS, keys.items, i, seed);
    for (size_t i = 0; i < keys.count && keys.source == BS_FROM_BYTES; i++)
        hashes[i] = hash_at(BS_FROM_BYTES, keys.items, i, seed);
}

BS_INLINE struct probe locate(uint64_t *words, const struct bs_grid *grid, unsigned segment,
                              bitsift_hash hash) {
    struct bs_place place = bs_place_in(grid, segment, hash);
    uint64_t *start = words + segment * grid->segment_lines * BS_LINE_WORDS;
    return (struct probe){start + place.line * BS_LINE_WORDS, place.positions};
}

/* Returns those of the key's bits that were clear. */
BS_INLINE line visit(struct probe probe, bool add) {
    line mask = line_mask(probe.positions), present = line_load(probe.words);
    if (add)
        line_store(probe.words, line_or(present, mask));
    return line_andnot(mask, present);
}

BS_INLINE void fetch_group(const struct bs_sweep *sweep, size_t first, size_t count,
                           struct probe *ring, enum bs_source source, unsigned segments) {
    struct probe *probes = ring + first % RING_KEYS * segments;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        bitsift_hash hash = source == BS_FROM_BYTES
                                ? sweep->hashes[first + i]
                                : hash_at(source, sweep->keys.items, first + i, sweep->seed);
        hash = bs_spread(hash, sweep->grid.salt);
        /* Counts the segments from the sweep's first. */
        hash.low += sweep->first_segment * hash.high;
#pragma GCC unroll 3
        for (unsigned s = 0; s < segments; s++) {
            probes[i * segments + s] = locate(sweep->words, &sweep->grid, s, hash);
            __builtin_prefetch(probes[i * segments + s].words);
        }
    }
}

BS_INLINE void finish_group(const struct bs_sweep *sweep, size_t first, size_t count,
                            const struct probe *ring, unsigned segments, bool add) {
    const struct probe *probes = ring + first % RING_KEYS * segments;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        line clear = line_zero();
#pragma GCC unroll 3
        for (unsigned s = 0; s < segments; s++)
            clear = line_or(clear, visit(probes[i * segments + s], add));
        sweep->answers[first + i] = !line_is_zero(clear);
    }
}

BS_INLINE void sweep_keys(const struct bs_sweep *given, enum bs_source source, unsigned segments,
                          bool add) {
    struct bs_sweep sweep = *given; /* a local copy cannot alias the stores */
    sweep.words += sweep.first_segment * sweep.grid.segment_lines * BS_LINE_WORDS;
    const size_t group = segments == 1 ? 16 : segments <= 3 ? 8 : 2;
    const size_t lead = segments == 1 ? 48 : segments <= 3 ? 24 : 12;
    struct probe ring[RING_KEYS * BS_MAX_SEGMENTS];
    size_t count = sweep.keys.count, whole = count - count % group;
    for (size_t at = 0; at < whole + lead; at += group) {
        /* Bytes are hashed a group ahead, which halves the chain of dependent instructions. */
        for (size_t i = at ? at + group : 0;
             source == BS_FROM_BYTES && i < bs_min(at + 2 * group, count); i++)
            sweep.hashes[i] = hash_at(source, sweep.keys.items, i, sweep.seed);
        if (at < whole)
            fetch_group(&sweep, at, group, ring, source, segments);
        if (at >= lead)
            finish_group(&sweep, at - lead, group, ring, segments, add);
    }
    for (size_t at = whole; at < count; at++)
        fetch_group(&sweep, at, 1, ring, source, segments);
    for (size_t at = whole; at < count; at++)
        finish_group(&sweep, at, 1, ring, segments, add);
}

/* Constant arguments give each common case a loop of its own. */
BS_INLINE void sweep_from(const struct bs_sweep *sweep, enum bs_source source, bool add) {
    if (sweep->segments == 1)
        sweep_keys(sweep, source, 1, add);
    else if (sweep->segments == 2)
        sweep_keys(sweep, source, 2, add);
    else if (sweep->segments == 3)
        sweep_keys(sweep, source, 3, add);
    else
        sweep_keys(sweep, source, sweep->segments, add);
}

/* A function for each source: in a single one, GCC spills the loops' registers. */
#define DEFINE_SWEEP(name, source, add)                                                            \
    __attribute__((flatten, noinline)) static void name(const struct bs_sweep *sweep) {            \
        sweep_from(sweep, source, add);                                                            \
    }

DEFINE_SWEEP(add_hashes, BS_FROM_HASHES, true)
DEFINE_SWEEP(add_ints, BS_FROM_INTS, true)
DEFINE_SWEEP(add_strings, BS_FROM_BYTES, true)
DEFINE_SWEEP(test_hashes, BS_FROM_HASHES, false)
DEFINE_SWEEP(test_ints, BS_FROM_INTS, false)
DEFINE_SWEEP(test_strings, BS_FROM_BYTES, false)

static size_t count_absent(const struct bs_sweep *sweep) {
    size_t count = sweep->keys.count, absent = 0, at = 0;
    for (; at + BS_LINE_BYTES <= count; at += BS_LINE_BYTES)
        absent += bs_popcount(match_bytes((const char *)sweep->answers + at, 1));
    for (; at < count; at++)
        absent += sweep->answers[at];
    return absent;
}

static size_t add_keys(const struct bs_sweep *sweep) {
    enum bs_source source = sweep->keys.source;
    (source == BS_FROM_HASHES ? add_hashes
     : source == BS_FROM_INTS ? add_ints
                              : add_strings)(sweep);
    return count_absent(sweep);
}

static size_t test_keys(const struct bs_sweep *sweep) {
    enum bs_source source = sweep->keys.source;
    (source == BS_FROM_HASHES ? test_hashes
     : source == BS_FROM_INTS ? test_ints
                              : test_strings)(sweep);
    return count_absent(sweep);
}

#endif
