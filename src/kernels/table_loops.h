/* Part of loops.h: keys' visits to a stage of a table.
 *
 * As in filter_loops.h, a batch goes through in groups, and each group's home lines are prefetched
 * some groups ahead. Most keys are settled in their home line. That is done without a branch on
 * whether the key is there, which the processor could not predict. The others take the general way.
 * In a crowded stage a step in between prefetches the second lines that those will need.
 *
 * Keys are added strictly in order, so the bits do not depend on how they came in batches. */
#ifndef BS_TABLE_LOOPS_H
#define BS_TABLE_LOOPS_H

#include "kernels/filter_loops.h"
#include "kernels/table_page.h"

enum { TABLE_GROUP_KEYS = 16, HOME_LEAD_KEYS = 48, SECOND_LEAD_KEYS = 16 };

/* ---- The general way ---- */

BS_INLINE bool line_has(const struct bs_table_geometry *geometry, const uint8_t *line,
                        struct bs_slot slot) {
    uint32_t used = (UINT32_C(1) << bs_used_slots(geometry, line)) - 1;
    for (uint32_t matches = match_tags(line, slot.tag) & used; matches; matches &= matches - 1)
        if (bs_read_slot(geometry, line, bs_lowest_bit(matches)).rest == slot.rest)
            return true;
    return false;
}

static enum bs_table_answer find_in_page(const struct bs_table_geometry *geometry, uint64_t *page,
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

static enum bs_table_answer add_to_page(const struct bs_table_geometry *geometry, uint64_t *page,
                                        bitsift_hash mixed) {
    enum bs_table_answer answer = find_in_page(geometry, page, mixed);
    unsigned home = bs_home_line(geometry, mixed) % BS_PAGE_CACHE_LINES;
    if (answer != BS_ABSENT || bs_put_in_page(geometry, page, home, bs_slot_for(geometry, mixed)))
        return answer;
    uint8_t *line = bs_line_in(page, home);
    bs_set_header(line, bs_header_of(line) | BS_LINE_SPILLS);
    return BS_ASK_ANNEX;
}

__attribute__((noinline)) static enum bs_table_answer visit_page(const struct bs_table_sweep *sweep,
                                                                 size_t key, bool add) {
    bitsift_hash mixed = sweep->mixed[key];
    uint64_t page = bs_home_line(sweep->geometry, mixed) / BS_PAGE_CACHE_LINES;
    uint64_t *words = sweep->words + page * BS_PAGE_WORDS;
    return add ? add_to_page(sweep->geometry, words, mixed)
               : find_in_page(sweep->geometry, words, mixed);
}

/* ---- The quick way, for a narrow geometry ---- */

struct home {
    uint8_t *line;
    uint64_t kept; /* the low bits of the fingerprint */
};

BS_INLINE struct home locate_home(const struct bs_table_geometry *geometry, uint64_t *words,
                                  bitsift_hash mixed) {
    unsigned bits = geometry->fingerprint_bits;
    uint64_t kept = __builtin_expect(bits <= 64, 1) ? mixed.high >> (64 - bits)
                                                    : (uint64_t)bs_fingerprint(geometry, mixed);
    return (struct home){bs_line_in(words, bs_home_line(geometry, mixed)), kept};
}

/* Nonzero if a key that is not in its home line cannot be settled there. */
BS_INLINE unsigned leads_on(const struct bs_table_geometry *geometry, unsigned header, unsigned tag,
                            bool add) {
    bool is_full = add && (header & BS_USED_SLOTS) >= geometry->slots;
    return (header & (bs_mark_of(tag) | BS_LINE_SPILLS)) | is_full;
}

/* Gives BS_FOUND or BS_ABSENT, or says that the key must take the general way. */
BS_INLINE bool settle_at_home(const struct bs_table_geometry *geometry, struct home home, bool add,
                              uint8_t *answer) {
    unsigned tag = (unsigned)home.kept % BS_TAG_MOVED;
    uint64_t rest = home.kept >> BS_TAG_BITS & geometry->rest_mask;
    unsigned header = bs_header_of(home.line), used = header & BS_USED_SLOTS;
    /* The first slot with the tag, or else the first free one. */
    size_t index = bs_lowest_bit(match_tags(home.line, tag) | UINT64_C(1) << used);
    bool is_absent = index == used;
    uint8_t *window = home.line + geometry->rest_offsets[index];
    unsigned shift = geometry->rest_shifts[index];
    uint64_t bits;
    memcpy(&bits, window, sizeof bits);
    uint64_t if_absent = -(uint64_t)is_absent;
    uint64_t other_rest = (bits >> shift & geometry->rest_mask) ^ rest;
    uint64_t doubt = (leads_on(geometry, header, tag, add) & if_absent) | (other_rest & ~if_absent);
    if (__builtin_expect(doubt != 0, 0))
        return false;
    /* For a key that is there, these stores change nothing. */
    if (add) {
        bits |= rest << shift;
        memcpy(window, &bits, sizeof bits);
        bs_store_16(home.line + 2 * index, tag);
        bs_set_header(home.line, header + is_absent);
    }
    *answer = is_absent;
    return true;
}

BS_INLINE void prefetch_second_line(const struct bs_table_geometry *geometry, uint64_t *words,
                                    struct home home, bool add) {
    unsigned tag = (unsigned)home.kept;
    bool is_needed = leads_on(geometry, bs_header_of(home.line), tag, add);
    size_t way = bs_way_of(geometry, tag) & -(size_t)is_needed;
    size_t offset = (size_t)(home.line - (uint8_t *)words) ^ way * BS_CACHE_LINE_BYTES;
    __builtin_prefetch((uint8_t *)words + offset);
}

/* ---- A batch ---- */

/* A sweep as its loops want it. It is a local copy, which cannot alias the stores. */
struct table_run {
    struct bs_table_sweep sweep;
    struct bs_table_geometry geometry;
    struct home ring[RING_KEYS];
};

BS_INLINE void fetch_homes(struct table_run *run, size_t first, size_t count,
                           enum bs_item_type type, bool is_mixed) {
    const struct bs_table_sweep *sweep = &run->sweep;
    struct home *homes = run->ring + first % RING_KEYS;
    /* Hashing has a loop of its own, which halves the chain of dependent instructions. */
    for (size_t i = first; i < first + count && !is_mixed; i++)
        sweep->mixed[i] = bs_mix(hash_at(type, sweep->keys.items, i, sweep->seed), sweep->salt);
    for (size_t i = 0; i < count; i++) {
        homes[i] = locate_home(&run->geometry, sweep->words, sweep->mixed[first + i]);
        __builtin_prefetch(homes[i].line);
    }
}

BS_INLINE void fetch_seconds(const struct table_run *run, size_t first, size_t count, bool add) {
    const struct home *homes = run->ring + first % RING_KEYS;
    for (size_t i = 0; i < count; i++)
        prefetch_second_line(&run->geometry, run->sweep.words, homes[i], add);
}

BS_INLINE void settle_group(const struct table_run *run, const struct bs_table_sweep *given,
                            size_t first, size_t count, bool add) {
    const struct home *homes = run->ring + first % RING_KEYS;
    uint8_t *answers = run->sweep.answers + first;
    if (!run->geometry.is_narrow) {
        for (size_t i = 0; i < count; i++)
            answers[i] = (uint8_t)visit_page(given, first + i, add);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (!settle_at_home(&run->geometry, homes[i], add, &answers[i]))
            answers[i] = (uint8_t)visit_page(given, first + i, add);
}

BS_INLINE size_t group_size(size_t first, size_t count) {
    return bs_min(count - first, TABLE_GROUP_KEYS);
}

BS_INLINE void sweep_table(const struct bs_table_sweep *given, enum bs_item_type type,
                           bool is_mixed, bool add) {
    struct table_run run;
    run.sweep = *given;
    run.geometry = *given->geometry;
    size_t count = run.sweep.keys.count;
    for (size_t at = 0; at < count + HOME_LEAD_KEYS; at += TABLE_GROUP_KEYS) {
        if (at < count)
            fetch_homes(&run, at, group_size(at, count), type, is_mixed);
        if (at + SECOND_LEAD_KEYS >= HOME_LEAD_KEYS && run.sweep.is_crowded) {
            size_t first = at + SECOND_LEAD_KEYS - HOME_LEAD_KEYS;
            if (first < count)
                fetch_seconds(&run, first, group_size(first, count), add);
        }
        if (at >= HOME_LEAD_KEYS) {
            size_t first = at - HOME_LEAD_KEYS;
            settle_group(&run, given, first, group_size(first, count), add);
        }
    }
}

#define DEFINE_TABLE_SWEEPS(name, add)                                                             \
    DEFINE_TABLE_SWEEP(name##_mixed, BS_HASH_ITEMS, true, add)                                     \
    DEFINE_TABLE_SWEEP(name##_hashes, BS_HASH_ITEMS, false, add)                                   \
    DEFINE_TABLE_SWEEP(name##_ints, BS_INT_ITEMS, false, add)                                      \
    DEFINE_TABLE_SWEEP(name##_strings, BS_BYTE_ITEMS, false, add)                                  \
    static void name(const struct bs_table_sweep *sweep) {                                         \
        if (!sweep->keys.items)                                                                    \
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
