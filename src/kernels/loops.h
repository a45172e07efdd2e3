/* The body of every kernel. The file that includes it first defines `line`, a 64-byte value, and:
 *
 *   line_load, line_store      from and to an aligned cache line
 *   line_zero, line_is_zero
 *   line_or, line_and, line_xor, line_andnot (a & ~b)
 *   line_mask                  bs_lane_mask for all eight lanes
 *   line_popcount, line_add    lane by lane
 *   match_bytes                bit i says whether byte i of 64 unaligned bytes is the given one
 *   sum_products               for bs_hash_bytes
 *
 * and then defines its kernel as BS_KERNEL("name"). */
#ifndef BS_LOOPS_H
#define BS_LOOPS_H

#include "kernels/kernels.h"

#include <string.h>

/* A batch goes in groups: find a group's lines, prefetch them back to back so that their TLB misses
 * overlap, and finish an earlier group. Much larger groups lose prefetches, and single
 * keys wait for their TLB misses one by one; either is a third slower. */
enum { RING_KEYS = 32 };

struct probe {
    uint64_t *words;
    uint64_t word;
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

BS_INLINE struct probe locate(uint64_t *words, uint64_t segment_lines, bitsift_hash hash,
                              unsigned segment) {
    uint64_t word = bs_line_word(hash, segment);
    return (struct probe){words + bs_line_offset(word, segment, segment_lines), word};
}

/* Returns those of the key's bits that were clear. */
BS_INLINE line visit(struct probe probe, unsigned lanes, bool add) {
    line mask = line_mask(probe.word, lanes), present = line_load(probe.words);
    if (add)
        line_store(probe.words, line_or(present, mask));
    return line_andnot(mask, present);
}

BS_INLINE void fetch_group(const struct bs_sweep *sweep, size_t first, size_t count,
                           struct probe *ring, enum bs_source source, unsigned segments) {
    struct probe *probes = ring + first % RING_KEYS * segments;
    for (size_t i = 0; i < count; i++) {
        bitsift_hash hash = hash_at(source, sweep->keys.items, first + i, sweep->seed);
        if (source != BS_FROM_HASHES)
            sweep->hashes[first + i] = hash;
        for (unsigned s = 0; s < segments; s++)
            probes[i * segments + s] =
                locate(sweep->words, sweep->geometry.segment_lines, hash, sweep->first_segment + s);
    }
    for (size_t i = 0; i < count * segments; i++)
        __builtin_prefetch(probes[i].words);
}

BS_INLINE size_t finish_group(const struct bs_sweep *sweep, size_t first, size_t count,
                              const struct probe *ring, unsigned segments, bool add) {
    const struct probe *probes = ring + first % RING_KEYS * segments;
    size_t absent = 0;
    for (size_t i = 0; i < count; i++) {
        line clear = line_zero();
        for (unsigned s = 0; s < segments; s++)
            clear = line_or(clear, visit(probes[i * segments + s], sweep->geometry.lanes, add));
        bool is_absent = !line_is_zero(clear);
        sweep->answers[first + i] = is_absent;
        absent += is_absent;
    }
    return absent;
}

BS_INLINE size_t sweep_keys(const struct bs_sweep *given, enum bs_source source, unsigned segments,
                            bool add) {
    const struct bs_sweep sweep = *given; /* a local copy cannot alias the stores */
    const size_t group = segments == 1 ? 8 : segments <= 3 ? 4 : 2;
    const size_t lead = segments == 1 ? 24 : segments <= 3 ? 16 : 12;
    struct probe ring[RING_KEYS * BS_MAX_SEGMENTS];
    size_t count = sweep.keys.count, fetched = 0, finished = 0, absent = 0;
    for (; count - fetched >= group; fetched += group) {
        fetch_group(&sweep, fetched, group, ring, source, segments);
        if (fetched >= lead) {
            absent += finish_group(&sweep, finished, group, ring, segments, add);
            finished += group;
        }
    }
    for (; fetched < count; fetched++)
        fetch_group(&sweep, fetched, 1, ring, source, segments);
    for (; finished < count; finished++)
        absent += finish_group(&sweep, finished, 1, ring, segments, add);
    return absent;
}

/* Constant arguments give each common case a loop of its own. */
BS_INLINE size_t sweep_from(const struct bs_sweep *sweep, enum bs_source source, bool add) {
    switch (sweep->segments) {
    case 1:
        return sweep_keys(sweep, source, 1, add);
    case 2:
        return sweep_keys(sweep, source, 2, add);
    case 3:
        return sweep_keys(sweep, source, 3, add);
    default:
        return sweep_keys(sweep, source, sweep->segments, add);
    }
}

BS_INLINE size_t sweep_any(const struct bs_sweep *sweep, bool add) {
    switch (sweep->keys.source) {
    case BS_FROM_HASHES:
        return sweep_from(sweep, BS_FROM_HASHES, add);
    case BS_FROM_INTS:
        return sweep_from(sweep, BS_FROM_INTS, add);
    default:
        return sweep_from(sweep, BS_FROM_BYTES, add);
    }
}

__attribute__((flatten)) static size_t add_keys(const struct bs_sweep *sweep) {
    return sweep_any(sweep, true);
}

__attribute__((flatten)) static size_t test_keys(const struct bs_sweep *sweep) {
    return sweep_any(sweep, false);
}

static bool add_key(uint64_t *words, const struct bs_geometry *given, bitsift_hash hash) {
    const struct bs_geometry geometry = *given;
    line clear = line_zero();
    for (unsigned s = 0; s < geometry.segments; s++)
        clear = line_or(
            clear, visit(locate(words, geometry.segment_lines, hash, s), geometry.lanes, true));
    return !line_is_zero(clear);
}

static bool test_key(uint64_t *words, const struct bs_geometry *geometry, bitsift_hash hash) {
    for (unsigned s = 0; s < geometry->segments; s++) {
        struct probe probe = locate(words, geometry->segment_lines, hash, s);
        if (!line_is_zero(visit(probe, geometry->lanes, false)))
            return true;
    }
    return false;
}

__attribute__((flatten)) static void hash_keys(struct bs_keys keys, uint64_t seed,
                                               bitsift_hash *hashes) {
    for (size_t i = 0; i < keys.count; i++)
        hashes[i] = hash_at(keys.source, keys.items, i, seed);
}

BS_INLINE uint64_t sum_lanes(line counts) {
    _Alignas(BS_LINE_BYTES) uint64_t lanes[BS_LINE_WORDS];
    line_store(lanes, counts);
    uint64_t sum = 0;
    for (unsigned i = 0; i < BS_LINE_WORDS; i++)
        sum += lanes[i];
    return sum;
}

BS_INLINE uint64_t combine_with(line (*operate)(line, line), const uint64_t *a, const uint64_t *b,
                                uint64_t *result, size_t lines) {
    line counts = line_zero();
    for (size_t i = 0; i < lines * BS_LINE_WORDS; i += BS_LINE_WORDS) {
        line combined = operate(line_load(a + i), line_load(b + i));
        if (result)
            line_store(result + i, combined);
        counts = line_add(counts, line_popcount(combined));
    }
    return sum_lanes(counts);
}

static uint64_t combine(bitsift_operation operation, const uint64_t *a, const uint64_t *b,
                        uint64_t *result, size_t lines) {
    switch (operation) {
    case BITSIFT_OR:
        return combine_with(line_or, a, b, result, lines);
    case BITSIFT_AND:
        return combine_with(line_and, a, b, result, lines);
    case BITSIFT_XOR:
        return combine_with(line_xor, a, b, result, lines);
    default:
        return combine_with(line_andnot, a, b, result, lines);
    }
}

static uint64_t count_bits(const uint64_t *words, size_t lines) {
    return combine_with(line_or, words, words, NULL, lines);
}

enum { SPLIT_WINDOW = 4096 };

/* Finds the terminators in up to SPLIT_WINDOW bytes. `ends` needs two spare entries. */
BS_INLINE size_t find_ends(const char *text, size_t size, char terminator, uint16_t *ends) {
    const uint64_t stop = UINT64_C(1) << 63;
    size_t count = 0, at = 0;
    for (; at + BS_LINE_BYTES <= size; at += BS_LINE_BYTES) {
        uint64_t matches = match_bytes(text + at, terminator);
        uint16_t *end = ends + count;
        count += bs_popcount(matches);
        /* Two at a time, there or not: with lines near 64 bytes no branch depends on the text. */
        do {
            *end++ = (uint16_t)(at + bs_lowest_bit(matches | stop));
            matches &= matches - 1;
            *end++ = (uint16_t)(at + bs_lowest_bit(matches | stop));
            matches &= matches - 1;
        } while (matches);
    }
    for (; at < size; at++)
        if (text[at] == terminator)
            ends[count++] = (uint16_t)at;
    return count;
}

static size_t split_lines(const char *text, size_t size, char terminator, bitsift_key *lines,
                          size_t capacity) {
    uint16_t ends[SPLIT_WINDOW + 2];
    size_t count = 0, start = 0;
    for (size_t at = 0; at < size && count < capacity; at += SPLIT_WINDOW) {
        size_t found = find_ends(text + at, bs_min(size - at, SPLIT_WINDOW), terminator, ends);
        found = bs_min(found, capacity - count);
        for (size_t i = 0; i < found; i++) {
            lines[count++] = (bitsift_key){text + start, at + ends[i] - start};
            start = at + ends[i] + 1;
        }
    }
    return count;
}

static uint64_t checksum(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

#define BS_KERNEL(name)                                                                            \
    {                                                                                              \
        name, add_keys, test_keys, add_key, test_key, hash_bytes, hash_keys, combine, count_bits,  \
            split_lines, checksum                                                                  \
    }

#endif
