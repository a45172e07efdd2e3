/* Part of loops.h: keys' visits to a stage of a table.
 *
 * A key's home line is prefetched some keys before it is settled. The groups are smaller than in
 * filter_loops.h: settling takes about as long as the wait for memory, so the two must overlap.
 *
 * Most keys are settled in their home line. That is done without a branch on whether the key is
 * there, which the processor could not predict. The others take the general way, for which their
 * second line should be at hand. So a lookup prefetches that and comes back to the key later.
 *
 * An add cannot do that. Keys are added strictly in order, so that the bits do not depend on how
 * they came in batches. In a crowded stage it looks ahead for the second lines that it will need.
 */
#ifndef BS_TABLE_LOOPS_H
#define BS_TABLE_LOOPS_H

#include "kernels/filter_loops.h"
#include "kernels/table_page.h"

enum { STEP_KEYS = 4, MOST_PUT_ASIDE = 64 };

/* How many keys each kind of work is ahead of the one that is being settled. */
enum { HASH_LEAD_KEYS = 40, HOME_LEAD_KEYS = 32, SECOND_LEAD_KEYS = 12 };

/* ---- The general way ---- */

BS_INLINE bool line_has(const struct bs_slot_geometry *geometry, const uint8_t *line,
                        struct bs_slot slot) {
    uint32_t used = (UINT32_C(1) << bs_used_slots(geometry, line)) - 1;
    for (uint32_t matches = match_tags(line, slot.tag) & used; matches; matches &= matches - 1)
        if (bs_read_slot(geometry, line, bs_lowest_bit(matches)).rest == slot.rest)
            return true;
    return false;
}

static enum bs_table_answer find_in_page(const struct bs_slot_geometry *geometry, uint64_t *page,
                                         bitsift_hash mixed) {
    unsigned home = bs_home_line(geometry, mixed) % BS_PAGE_CACHE_LINES;
    struct bs_slot slot = bs_slot_for(geometry, mixed);
    if (line_has(geometry, bs_line_in(page, home), slot))
        return BS_FOUND;
    unsigned header = bs_header_of(bs_line_in(page, home));
    slot.tag |= BS_TAG_MOVED;
    if (header & bs_mark_of(slot.tag) &&
        line_has(geometry, bs_line_in(page, home ^ bs_way_of(geometry, slot.tag)), slot))
        return BS_FOUND;
    return header & BS_LINE_SPILLS ? BS_ASK_ANNEX : BS_ABSENT;
}

static enum bs_table_answer add_to_page(const struct bs_slot_geometry *geometry, uint64_t *page,
                                        bitsift_hash mixed) {
    enum bs_table_answer answer = find_in_page(geometry, page, mixed);
    unsigned home = bs_home_line(geometry, mixed) % BS_PAGE_CACHE_LINES;
    if (answer != BS_ABSENT || bs_put_in_page(geometry, page, home, bs_slot_for(geometry, mixed)))
        return answer;
    uint8_t *line = bs_line_in(page, home);
    bs_set_header(line, bs_header_of(line) | BS_LINE_SPILLS | BS_ALL_MARKS);
    return BS_ASK_ANNEX;
}

__attribute__((noinline)) static void visit_page(const struct bs_table_sweep *sweep, size_t key,
                                                 bool add) {
    bitsift_hash mixed = sweep->mixed[key];
    uint64_t page = bs_home_line(sweep->geometry, mixed) / BS_PAGE_CACHE_LINES;
    uint64_t *words = sweep->words + page * BS_PAGE_WORDS;
    sweep->answers[key] = (uint8_t)(add ? add_to_page(sweep->geometry, words, mixed)
                                        : find_in_page(sweep->geometry, words, mixed));
}

/* ---- The quick way, for a narrow geometry ---- */

struct home {
    uint8_t *line;
    uint64_t kept; /* the low bits of the fingerprint */
};

BS_INLINE struct home locate_home(const struct bs_slot_geometry *geometry, uint64_t *words,
                                  bitsift_hash mixed, bool is_short) {
    uint64_t kept = is_short ? mixed.high >> (64 - geometry->fingerprint_bits)
                             : (uint64_t)bs_fingerprint(geometry, mixed);
    return (struct home){bs_line_in(words, bs_home_line(geometry, mixed)), kept};
}

/* A choice that must not become a branch. */
BS_INLINE bool choose(bool condition, bool if_true, bool if_false) {
    return (condition & if_true) | (!condition & if_false);
}

/* Whether a key that is not in its home line may need more than that line. An add asks only whether
 * the line is full or has any flag, which is one comparison. */
BS_INLINE bool leads_on(const struct bs_slot_geometry *geometry, unsigned header, unsigned tag,
                        bool add) {
    return add ? header >= geometry->slots : header / BS_FIRST_MARK >> tag % BS_MARKS & 1;
}

/* Gives BS_FOUND or BS_ABSENT, or says that the key must take the general way. */
BS_INLINE bool settle_at_home(const struct bs_slot_geometry *geometry, struct home home, bool add,
                              uint8_t *answer) {
    unsigned tag = (unsigned)home.kept % BS_TAG_MOVED;
    uint64_t rest = home.kept >> BS_TAG_BITS & geometry->rest_mask;
    unsigned header = bs_header_of(home.line), used = header & BS_USED_SLOTS;
    /* The first slot with the tag, or else the first free one. */
    size_t index = bs_lowest_bit(match_tags(home.line, tag) | UINT64_C(1) << used);
    bool is_absent = index == used;
    uint8_t *stretch = home.line + geometry->rest_offsets[index];
    unsigned shift = geometry->rest_shifts[index];
    uint64_t bits;
    memcpy(&bits, stretch, sizeof bits);
    uint64_t difference = (bits >> shift & geometry->rest_mask) ^ rest;
    if (__builtin_expect(choose(is_absent, leads_on(geometry, header, tag, add), difference != 0),
                         0))
        return false;
    /* For a key that is there, these stores change nothing. */
    if (add) {
        bits ^= difference << shift;
        memcpy(stretch, &bits, sizeof bits);
        bs_store_16(home.line + 2 * index, tag);
        bs_set_header(home.line, header + is_absent);
    }
    *answer = is_absent;
    return true;
}

/* A lone key has no others to hide its waits behind. So it fetches both its lines at once. */
static enum bs_table_answer add_lone_key(const struct bs_slot_geometry *geometry, uint64_t *page,
                                         bitsift_hash mixed) {
    unsigned line = bs_home_line(geometry, mixed) % BS_PAGE_CACHE_LINES;
    struct home home = {bs_line_in(page, line), (uint64_t)bs_fingerprint(geometry, mixed)};
    __builtin_prefetch(bs_line_in(page, line ^ bs_way_of(geometry, (unsigned)home.kept)));
    uint8_t answer;
    if (geometry->is_narrow && settle_at_home(geometry, home, true, &answer))
        return answer;
    return add_to_page(geometry, page, mixed);
}

/* ---- A batch ---- */

/* A sweep as its loops want it. It has local copies, which cannot alias the stores. */
struct table_run {
    const struct bs_table_sweep *given;
    struct bs_table_sweep sweep;
    struct bs_slot_geometry geometry;
    struct home ring[RING_KEYS];
    size_t put_aside[MOST_PUT_ASIDE], aside_count;
};

BS_INLINE void mix_key(struct table_run *run, size_t key, enum bs_item_type type) {
    const struct bs_table_sweep *sweep = &run->sweep;
    sweep->mixed[key] = bs_mix(hash_at(type, sweep->keys.items, key, sweep->seed), sweep->salt);
}

BS_INLINE void fetch_homes(struct table_run *run, size_t first, size_t count, bool is_short) {
    struct home *homes = run->ring + first % RING_KEYS;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        homes[i] =
            locate_home(&run->geometry, run->sweep.words, run->sweep.mixed[first + i], is_short);
        __builtin_prefetch(homes[i].line);
    }
}

BS_INLINE void fetch_second(const struct table_run *run, struct home home, bool is_needed) {
    size_t way = bs_way_of(&run->geometry, (unsigned)home.kept) & -(size_t)is_needed;
    uint8_t *start = (uint8_t *)run->sweep.words;
    __builtin_prefetch(start + ((size_t)(home.line - start) ^ way * BS_CACHE_LINE_BYTES));
}

BS_INLINE void look_ahead(const struct table_run *run, size_t first, size_t count) {
    const struct home *homes = run->ring + first % RING_KEYS;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        fetch_second(run, homes[i], leads_on(&run->geometry, bs_header_of(homes[i].line), 0, true));
}

BS_INLINE void settle_those_aside(struct table_run *run) {
    for (size_t i = 0; i < run->aside_count; i++)
        visit_page(run->given, run->put_aside[i], false);
    run->aside_count = 0;
}

BS_INLINE void settle(struct table_run *run, size_t first, size_t count, bool add) {
    const struct home *homes = run->ring + first % RING_KEYS;
    uint8_t *answers = run->sweep.answers + first;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        if (settle_at_home(&run->geometry, homes[i], add, &answers[i]))
            continue;
        if (add) {
            visit_page(run->given, first + i, true);
        } else {
            fetch_second(run, homes[i], true);
            run->put_aside[run->aside_count++] = first + i;
        }
    }
    if (!add && run->aside_count > MOST_PUT_ASIDE - STEP_KEYS)
        settle_those_aside(run);
}

BS_INLINE void take_step(struct table_run *run, size_t first, enum bs_item_type type, bool is_mixed,
                         bool add) {
    if (!is_mixed) {
#pragma GCC unroll 4
        for (size_t i = 0; i < STEP_KEYS; i++)
            mix_key(run, first + HASH_LEAD_KEYS + i, type);
    }
    if (run->geometry.fingerprint_bits <= 64)
        fetch_homes(run, first + HOME_LEAD_KEYS, STEP_KEYS, true);
    else
        fetch_homes(run, first + HOME_LEAD_KEYS, STEP_KEYS, false);
    if (add && run->sweep.is_crowded)
        look_ahead(run, first + SECOND_LEAD_KEYS, STEP_KEYS);
    settle(run, first, STEP_KEYS, add);
}

/* For the end of a batch, where the kinds of work run out of keys one after another, and for all of
 * it if the geometry is wide. */
BS_INLINE void take_single_steps(struct table_run *run, size_t key, bool add) {
    for (size_t count = run->sweep.keys.count; key < count; key++) {
        if (key + HOME_LEAD_KEYS < count)
            fetch_homes(run, key + HOME_LEAD_KEYS, 1, false);
        if (add && run->sweep.is_crowded && key + SECOND_LEAD_KEYS < count)
            look_ahead(run, key + SECOND_LEAD_KEYS, 1);
        if (run->geometry.is_narrow)
            settle(run, key, 1, add);
        else
            visit_page(run->given, key, add);
    }
}

BS_INLINE void sweep_table(const struct bs_table_sweep *given, enum bs_item_type type,
                           bool is_mixed, bool add) {
    struct table_run run;
    run.given = given;
    run.sweep = *given;
    run.geometry = *given->geometry;
    run.aside_count = 0;
    size_t count = run.sweep.keys.count, at = 0;
    for (size_t key = 0; key < bs_min(count, HASH_LEAD_KEYS); key++) {
        if (!is_mixed)
            mix_key(&run, key, type);
        if (key < HOME_LEAD_KEYS)
            fetch_homes(&run, key, 1, false);
    }
    for (; run.geometry.is_narrow && at + HASH_LEAD_KEYS + STEP_KEYS <= count; at += STEP_KEYS)
        take_step(&run, at, type, is_mixed, add);
    for (size_t key = at + HASH_LEAD_KEYS; key < count && !is_mixed; key++)
        mix_key(&run, key, type);
    take_single_steps(&run, at, add);
    settle_those_aside(&run);
}

static void mix_hashes(const bitsift_hash *hashes, size_t count, uint64_t salt,
                       bitsift_hash *mixed) {
    for (size_t i = 0; i < count; i++)
        mixed[i] = bs_mix(hashes[i], salt);
}

#define DEFINE_TABLE_SWEEPS(name, add)                                                             \
    DEFINE_TABLE_SWEEP(name##_mixed, BS_HASH_ITEMS, true, add)                                     \
    DEFINE_TABLE_SWEEP(name##_hashes, BS_HASH_ITEMS, false, add)                                   \
    DEFINE_TABLE_SWEEP(name##_ints, BS_INT_ITEMS, false, add)                                      \
    DEFINE_TABLE_SWEEP(name##_strings, BS_BYTE_ITEMS, false, add)                                  \
    static void name(const struct bs_table_sweep *sweep) {                                         \
        if (sweep->is_mixed)                                                                       \
            name##_mixed(sweep);                                                                   \
        else if (sweep->keys.type == BS_HASH_ITEMS)                                                \
            name##_hashes(sweep);                                                                  \
        else if (sweep->keys.type == BS_INT_ITEMS)                                                 \
            name##_ints(sweep);                                                                    \
        else                                                                                       \
            name##_strings(sweep);                                                                 \
    }

#define DEFINE_TABLE_SWEEP(name, type, is_mixed, add)                                              \
    __attribute__((flatten, noinline)) static void name(const struct bs_table_sweep *sweep) {      \
        sweep_table(sweep, type, is_mixed, add);                                                   \
    }

DEFINE_TABLE_SWEEPS(add_to_table, true)
DEFINE_TABLE_SWEEPS(test_table, false)

#endif
