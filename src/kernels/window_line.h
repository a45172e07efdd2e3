/* Where a key lies in a filter with a window. Saved filters depend on every constant here.
 *
 * Time passes in generations, each a quarter of the window. An entry is a key's fingerprint and its
 * life, which is the number of generations that it has left. A cache line holds
 *
 *   a halfword for each slot, with a life in the top 3 bits and a tag from the fingerprint below;
 *   the rests of the fingerprints, packed;
 *   a stamp in its last four bytes.
 *
 * The lives are as of the stamp, which is the generation in which the line was last written. So
 * whoever reads a line first subtracts the generations since, from all its lives at once. A slot
 * with no life left is free. Keys thus expire with no sweep, and with no write to memory or disk.
 *
 * A key has two lines in one page, and its tag gives the way from either to the other. A new key
 * goes into the emptier one. A table prefers one line and marks it when it overflows, but here
 * marks would need a sweep to clear them. */
#ifndef BS_WINDOW_LINE_H
#define BS_WINDOW_LINE_H

#include "kernels/table_line.h"

enum {
    BS_GENERATIONS_PER_WINDOW = 4,
    /* One more, as a key may come at the very end of its generation. */
    BS_FULL_LIFE = BS_GENERATIONS_PER_WINDOW + 1,
    BS_LIFE_SHIFT = 13,
    BS_WINDOW_TAGS = 1 << BS_LIFE_SHIFT,
    BS_STAMP_OFFSET = 60,
    BS_LEAST_WINDOW_SLOTS = 7,
    BS_MOST_WINDOW_SLOTS = 30,
};

struct bs_slot_geometry bs_window_geometry_of(uint64_t lines, unsigned slots);

/* The bits of a fingerprint that one of so many slots keeps. */
static inline unsigned bs_window_kept_bits(unsigned slots) {
    return (unsigned)bs_min(BS_STAMP_OFFSET * 8 / slots - (16 - BS_LIFE_SHIFT), 64);
}

/* ---- From a hash to a place ---- */

/* A key as all stages see it. */
struct bs_window_key {
    uint64_t place, fingerprint;
};

BS_INLINE struct bs_window_key bs_window_key_of(bitsift_hash hash, uint64_t salt) {
    bitsift_hash spread = bs_spread(hash, salt);
    return (struct bs_window_key){bs_word_of(spread, 0), bs_word_of(spread, 1)};
}

BS_INLINE uint64_t bs_first_line(const struct bs_slot_geometry *geometry,
                                 struct bs_window_key key) {
    return bs_multiply(key.place, geometry->lines).high;
}

/* It takes a halfword, or a whole fingerprint. */
BS_INLINE uint64_t bs_other_line(const struct bs_slot_geometry *geometry, uint64_t line,
                                 uint64_t tag) {
    return line ^ ((2 * tag + 1) & geometry->page_mask);
}

/* ---- The bytes of a line ---- */

/* The generations since the line was written, but no more than end every life. */
BS_INLINE unsigned bs_age_of_line(const uint8_t *line, uint32_t stamp) {
    uint32_t written;
    memcpy(&written, line + BS_STAMP_OFFSET, sizeof written);
    return (unsigned)bs_min(stamp - written, BS_FULL_LIFE);
}

BS_INLINE void bs_stamp_line(uint8_t *line, uint32_t stamp) {
    memcpy(line + BS_STAMP_OFFSET, &stamp, sizeof stamp);
}

BS_INLINE uint64_t bs_rest_at(const struct bs_slot_geometry *geometry, const uint8_t *line,
                              size_t slot) {
    uint64_t bits;
    memcpy(&bits, line + geometry->rest_offsets[slot], sizeof bits);
    return bits >> geometry->rest_shifts[slot] & geometry->rest_mask;
}

BS_INLINE void bs_write_entry(const struct bs_slot_geometry *geometry, uint8_t *line, size_t slot,
                              unsigned halfword, uint64_t rest) {
    uint8_t *stretch = line + geometry->rest_offsets[slot];
    unsigned shift = geometry->rest_shifts[slot];
    uint64_t bits;
    memcpy(&bits, stretch, sizeof bits);
    bits = (bits & ~(geometry->rest_mask << shift)) | rest << shift;
    memcpy(stretch, &bits, sizeof bits);
    bs_store_16(line + 2 * slot, halfword);
}

/* Frees a slot in one of two full lines of a page, by moving entries to their other lines. Says
 * whether there was a way. If not, it changes nothing. */
bool bs_free_window_slot(const struct bs_slot_geometry *geometry, uint64_t *page, uint32_t stamp,
                         unsigned first, unsigned second);

#endif
