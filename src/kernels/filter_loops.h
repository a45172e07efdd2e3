/* Part of loops.h: keys' visits to a blocked stage.
 *
 * In a large filter nearly all the time goes to waiting for memory. So a batch goes through in
 * small groups, in two steps. The first step places a group's keys in one segment, all at once, and
 * prefetches their cache lines back to back, so that the misses overlap. The second comes a few
 * groups later, when the cache lines have arrived, and tests or sets the bits. A ring keeps the
 * places in between.
 *
 * None of these was faster on an AMD Zen 3: visiting a batch's cache lines in the order of their
 * addresses, keeping all of a key's cache lines in one page, or prefetching into the second-level
 * cache. */
#ifndef BS_FILTER_LOOPS_H
#define BS_FILTER_LOOPS_H

#include "kernels/hash_loops.h"

#include <string.h>

enum { GROUP_KEYS = BS_GROUP_KEYS, LEAD_GROUPS = 8, RING_GROUPS = 16 };

/* A stage this small stays in the processor's cache, where a prefetch only costs time. */
enum { CACHED_LINES = (512 << 10) / BS_CACHE_LINE_BYTES };

/* Without it the compiler takes each word out of its vector, or puts it in, which is slower. */
#define KEEP_IN_MEMORY(object) __asm__("" : "+m"(object))

/* For the rings of the other loops. */
enum { RING_KEYS = 64 };

enum { GROUP_ROWS = GROUP_KEYS / ROW_WORDS };

/* The places of a group's keys in one segment. */
struct group {
    union {
        row rows[GROUP_ROWS];
        uint64_t each[GROUP_KEYS];
    } offsets, positions; /* the offsets are in bytes */
    uint8_t *answers;
};

/* The group's states in one segment, and what leads to those in the next. */
struct states {
    row each[GROUP_ROWS], steps[GROUP_ROWS];
};

/* Returns those of the key's bits that were clear. */
BS_INLINE vector visit(uint64_t *line, uint64_t positions, bool add) {
    vector mask = vector_mask(positions), present = vector_load(line);
    if (add)
        vector_store(line, vector_or(present, mask));
    return vector_andnot(mask, present);
}

/* ---- placement.h, for a row of keys ---- */

BS_INLINE row load_row(const void *words) {
    row loaded;
    memcpy(&loaded, words, sizeof loaded);
    return loaded;
}

BS_INLINE void begin_states(const struct bs_sweep *sweep, enum bs_item_type type, size_t first,
                            struct states *states) {
    const bitsift_hash zero = bs_hash_int(0, sweep->seed);
    const bitsift_hash *hashes = type == BS_BYTE_ITEMS ? sweep->hashes : sweep->keys.items;
    for (size_t i = 0; i < GROUP_ROWS; i++, first += ROW_WORDS) {
        row low, high = (row){0} + zero.high;
        if (type == BS_INT_ITEMS) {
            low = load_row((const int64_t *)sweep->keys.items + first) * bs_hash_int(1, 0).low +
                  zero.low;
        } else {
            const uint64_t *words = &hashes[first].low;
            low = even_words(load_row(words), load_row(words + ROW_WORDS));
            high = odd_words(load_row(words), load_row(words + ROW_WORDS));
        }
        states->steps[i] = swap_halves(high);
        states->each[i] = low + sweep->geometry.salt + states->steps[i];
        if (__builtin_expect(sweep->first_segment, 0))
            states->each[i] += states->steps[i] * sweep->first_segment;
    }
}

/* The length must fit 32 bits. Two products of that size then give the top 96 of the whole. */
BS_INLINE void place_row(const struct bs_geometry *geometry, row state, row *offsets,
                         row *positions) {
    row mixed = state * swap_halves(state), length = (row){0} + geometry->segment_length;
    mixed ^= mixed >> 32;
    row where = mixed * BS_DRAW_FACTORS.where;
    row scaled =
        multiply_low_halves(where >> 32, length) + (multiply_low_halves(where, length) >> 32);
    *offsets = (scaled >> 32) * BS_CACHE_LINE_BYTES;
    *positions = (mixed * BS_DRAW_FACTORS.bits & BS_POSITION_BITS) |
                 rotate_right((row){0} + bs_closed_lanes(geometry->lanes, 0), scaled >> 26 & 56);
}

/* ---- A batch ---- */

BS_INLINE void place_group(const struct bs_sweep *sweep, struct states *states, unsigned segment,
                           struct group *group) {
    for (size_t i = 0; i < GROUP_ROWS; i++) {
        row offsets;
        place_row(&sweep->geometry, states->each[i], &offsets, &group->positions.rows[i]);
        group->offsets.rows[i] =
            offsets + segment * sweep->geometry.segment_length * BS_CACHE_LINE_BYTES;
        states->each[i] += states->steps[i];
    }
    KEEP_IN_MEMORY(*group);
}

BS_INLINE void fetch_group(const struct bs_sweep *sweep, const struct group *group) {
#pragma GCC unroll 32
    for (size_t i = 0; i < GROUP_KEYS; i++)
        __builtin_prefetch((char *)sweep->words + group->offsets.each[i]);
}

typedef uint8_t group_bytes __attribute__((vector_size(GROUP_KEYS)));

BS_INLINE void finish_group(const struct bs_sweep *sweep, const struct group *group, bool add) {
    uint8_t had_clear_bits[GROUP_KEYS];
#pragma GCC unroll 32
    for (size_t i = 0; i < GROUP_KEYS; i++) {
        uint64_t *line = (void *)((char *)sweep->words + group->offsets.each[i]);
        had_clear_bits[i] = vector_any(visit(line, group->positions.each[i], add));
    }
    KEEP_IN_MEMORY(had_clear_bits);
    group_bytes answers, found;
    memcpy(&answers, group->answers, sizeof answers);
    memcpy(&found, had_clear_bits, sizeof found);
    answers |= (group_bytes)(found != 0) & 1;
    memcpy(group->answers, &answers, sizeof answers);
}

BS_INLINE void sweep_keys(const struct bs_sweep *given, enum bs_item_type type, bool add) {
    const struct bs_sweep copy = *given, *sweep = &copy; /* which cannot alias the stores */
    struct group ring[RING_GROUPS];
    bool is_cached = sweep->geometry.segment_length * sweep->geometry.segments <= CACHED_LINES;
    size_t lead = is_cached ? 1 : LEAD_GROUPS, placed = 0, finished = 0;
    for (size_t at = 0; at < sweep->keys.count; at += GROUP_KEYS) {
        if (type == BS_BYTE_ITEMS)
            hash_strings((const bitsift_key *)sweep->keys.items + at, GROUP_KEYS, sweep->seed,
                         sweep->hashes + at);
        struct states states;
        begin_states(sweep, type, at, &states);
        for (unsigned segment = sweep->first_segment; segment < sweep->end_segment; segment++) {
            struct group *group = &ring[placed++ % RING_GROUPS];
            group->answers = sweep->answers + at;
            place_group(sweep, &states, segment, group);
            if (!is_cached)
                fetch_group(sweep, group);
            if (placed > lead)
                finish_group(sweep, &ring[finished++ % RING_GROUPS], add);
        }
    }
    while (finished < placed)
        finish_group(sweep, &ring[finished++ % RING_GROUPS], add);
}

static void visit_places(uint64_t *words, const struct bs_place *places, size_t count, bool add,
                         uint8_t *answers) {
    for (size_t i = 0; i < count; i++)
        answers[i] |= !vector_is_zero(
            visit(words + places[i].cache_line * BS_LANES, places[i].positions, add));
}

/* A function for each type of item: in a single one, GCC spills the loops' registers. */
#define DEFINE_SWEEP(name, type, add)                                                              \
    __attribute__((noinline)) static void name(const struct bs_sweep *sweep) {                     \
        sweep_keys(sweep, type, add);                                                              \
    }

DEFINE_SWEEP(add_hashes, BS_HASH_ITEMS, true)
DEFINE_SWEEP(add_ints, BS_INT_ITEMS, true)
DEFINE_SWEEP(add_strings, BS_BYTE_ITEMS, true)
DEFINE_SWEEP(test_hashes, BS_HASH_ITEMS, false)
DEFINE_SWEEP(test_ints, BS_INT_ITEMS, false)
DEFINE_SWEEP(test_strings, BS_BYTE_ITEMS, false)

static size_t count_bytes(const uint8_t *bytes, size_t size, uint8_t value) {
    size_t count = 0, at = 0;
    for (; at + BS_CACHE_LINE_BYTES <= size; at += BS_CACHE_LINE_BYTES)
        count += bs_popcount(match_bytes((const char *)bytes + at, (char)value));
    for (; at < size; at++)
        count += bytes[at] == value;
    return count;
}

static void add_keys(const struct bs_sweep *sweep) {
    if (sweep->keys.type == BS_HASH_ITEMS)
        add_hashes(sweep);
    else if (sweep->keys.type == BS_INT_ITEMS)
        add_ints(sweep);
    else
        add_strings(sweep);
}

static void test_keys(const struct bs_sweep *sweep) {
    if (sweep->keys.type == BS_HASH_ITEMS)
        test_hashes(sweep);
    else if (sweep->keys.type == BS_INT_ITEMS)
        test_ints(sweep);
    else
        test_strings(sweep);
}

#endif
