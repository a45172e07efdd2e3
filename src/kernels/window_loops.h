/* Part of loops.h: keys' visits to a stage of a filter with a window.
 *
 * Both lines of a key are prefetched some keys before it is settled. Keys are settled strictly in
 * order, so that the bits do not depend on how they came in batches. A key that changes nothing
 * writes nothing, not even a stamp: a replica is not sent such keys, and must get the same bits. */
#ifndef BS_WINDOW_LOOPS_H
#define BS_WINDOW_LOOPS_H

#include "kernels/kernels.h"

enum { WINDOW_LEAD_KEYS = 16 };

/* A sweep as its loop wants it. It has local copies, which cannot alias the stores. */
struct window_run {
    vector slot_lives; /* the bits of a line that are lives */
    uint32_t slot_mask;
    struct bs_window_sweep sweep;
    struct bs_slot_geometry geometry;
};

struct line_pair {
    uint8_t *lines[2];
};

BS_INLINE struct line_pair lines_of(const struct window_run *run, struct bs_window_key key) {
    uint64_t first = bs_first_line(&run->geometry, key) & run->sweep.line_mask;
    uint64_t second = bs_other_line(&run->geometry, first, key.fingerprint);
    return (struct line_pair){
        {bs_line_in(run->sweep.words, first), bs_line_in(run->sweep.words, second)}};
}

BS_INLINE vector aged_line(const struct window_run *run, const uint8_t *line) {
    vector age = vector_of_halfwords(bs_age_of_line(line, run->sweep.stamp) * BS_WINDOW_TAGS);
    return vector_subtract_halfwords(vector_load((const uint64_t *)line),
                                     vector_and(age, run->slot_lives));
}

BS_INLINE uint32_t match_halfwords(vector halfwords, unsigned value) {
    _Alignas(BS_CACHE_LINE_BYTES) uint64_t words[BS_LANES];
    vector_store(words, halfwords);
    return match_tags((const uint8_t *)words, value);
}

/* A bit for each slot. */
struct survey {
    uint32_t free, matching;
};

BS_INLINE struct survey survey_line(const struct window_run *run, const uint8_t *line,
                                    unsigned tag) {
    vector aged = aged_line(run, line);
    uint32_t free = match_halfwords(vector_and(aged, run->slot_lives), 0) & run->slot_mask;
    uint32_t tagged = match_halfwords(vector_andnot(aged, run->slot_lives), tag) & run->slot_mask;
    return (struct survey){free, tagged & ~free};
}

BS_INLINE uint64_t rest_of(const struct window_run *run, struct bs_window_key key) {
    return key.fingerprint >> BS_LIFE_SHIFT & run->geometry.rest_mask;
}

BS_INLINE void write_fresh_entry(const struct window_run *run, uint8_t *line, size_t slot,
                                 struct bs_window_key key) {
    vector_store((uint64_t *)line, aged_line(run, line));
    bs_write_entry(&run->geometry, line, slot,
                   BS_FULL_LIFE * BS_WINDOW_TAGS + (unsigned)key.fingerprint % BS_WINDOW_TAGS,
                   rest_of(run, key));
    bs_stamp_line(line, run->sweep.stamp);
}

/* Gives the life that the key had, or 0. The upper half of `matches` is for the second line. */
BS_INLINE unsigned find_entry(const struct window_run *run, struct line_pair pair, uint64_t matches,
                              struct bs_window_key key) {
    for (; matches; matches &= matches - 1) {
        uint8_t *line = (uint32_t)matches ? pair.lines[0] : pair.lines[1];
        size_t slot = bs_lowest_bit(matches) % 32;
        if (bs_rest_at(&run->geometry, line, slot) != rest_of(run, key))
            continue;
        unsigned life =
            bs_tag_at(line, slot) / BS_WINDOW_TAGS - bs_age_of_line(line, run->sweep.stamp);
        if (run->sweep.renews && life < BS_FULL_LIFE)
            write_fresh_entry(run, line, slot, key);
        return (unsigned)bs_min(life, BS_FULL_LIFE); /* a line from a file may claim more */
    }
    return 0;
}

__attribute__((noinline)) static bool free_a_slot(const struct bs_window_sweep *sweep,
                                                  struct bs_window_key key) {
    uint64_t line = bs_first_line(sweep->geometry, key) & sweep->line_mask;
    unsigned first = line % BS_PAGE_CACHE_LINES;
    return bs_free_window_slot(sweep->geometry, sweep->words + (line - first) * BS_LANES,
                               sweep->stamp, first,
                               (unsigned)bs_other_line(sweep->geometry, first, key.fingerprint));
}

/* Says whether the key could be settled. */
BS_INLINE bool settle_in_window(struct window_run *run, const struct bs_window_sweep *given,
                                size_t index, bool inserts) {
    struct bs_window_key key = run->sweep.keys[index];
    struct line_pair pair = lines_of(run, key);
    unsigned tag = (unsigned)key.fingerprint % BS_WINDOW_TAGS;
    struct survey first = survey_line(run, pair.lines[0], tag);
    struct survey second = survey_line(run, pair.lines[1], tag);
    unsigned life = find_entry(run, pair, first.matching | (uint64_t)second.matching << 32, key);
    run->sweep.lives[index] = (uint8_t)life;
    if (life || !inserts)
        return true;
    if (run->sweep.room == 0)
        return false;
    if (__builtin_expect(!(first.free | second.free), 0)) {
        if (!free_a_slot(given, key))
            return false;
        first = survey_line(run, pair.lines[0], tag);
        second = survey_line(run, pair.lines[1], tag);
    }
    /* The choice is an index, as a branch on it could not be predicted. */
    size_t emptier = bs_popcount(second.free) > bs_popcount(first.free);
    uint32_t free[2] = {first.free, second.free};
    write_fresh_entry(run, pair.lines[emptier], bs_lowest_bit(free[emptier]), key);
    run->sweep.room--;
    return true;
}

BS_INLINE void prefetch_lines(const struct window_run *run, size_t index) {
    struct line_pair pair = lines_of(run, run->sweep.keys[index]);
    __builtin_prefetch(pair.lines[0]);
    __builtin_prefetch(pair.lines[1]);
}

BS_INLINE vector lives_of_slots(unsigned slots) {
    _Alignas(BS_CACHE_LINE_BYTES) uint64_t words[BS_LANES] = {0};
    memset(words, UINT8_MAX, 2 * (size_t)slots);
    return vector_andnot(vector_load(words), vector_of_halfwords(BS_WINDOW_TAGS - 1));
}

BS_INLINE size_t sweep_window(const struct bs_window_sweep *given, bool inserts) {
    unsigned slots = given->geometry->slots;
    struct window_run run = {.slot_lives = lives_of_slots(slots),
                             .slot_mask = (UINT32_C(1) << slots) - 1,
                             .sweep = *given,
                             .geometry = *given->geometry};
    size_t count = run.sweep.count;
    for (size_t index = 0; index < bs_min(count, WINDOW_LEAD_KEYS); index++)
        prefetch_lines(&run, index);
    for (size_t index = 0; index < count; index++) {
        if (index + WINDOW_LEAD_KEYS < count)
            prefetch_lines(&run, index + WINDOW_LEAD_KEYS);
        if (!settle_in_window(&run, given, index, inserts))
            return index;
    }
    return count;
}

__attribute__((flatten)) static size_t visit_window(const struct bs_window_sweep *sweep) {
    return sweep->inserts ? sweep_window(sweep, true) : sweep_window(sweep, false);
}

#endif
