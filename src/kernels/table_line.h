/* Where a key lies in a table. Saved tables depend on every constant here.
 *
 * A key's hash is mixed, and the leading bits of the result are its fingerprint. A stage of a table
 * is an exact set of fingerprints. So it is wrong about a key only if another has the same one.
 *
 * The fingerprint's value picks a cache line, its home. That already tells the leading bits, so a
 * slot keeps only the low ones: 15 of them in a tag, and the others in a rest. A line holds
 *
 *   all its tags, 16 bits each, so that one vector compare finds a key's slot;
 *   all its rests, packed;
 *   a header in its last two bytes.
 *
 * The used slots come first, and the others are all zeros.
 *
 * A fingerprint that finds its home full lies in a second line, and has BS_TAG_MOVED in its tag.
 * The tag gives the way from either line to the other. Both are in one page, so that a change
 * touches one page of a file, and threads can work on different pages at once. The home then has
 * one of eight marks, and only keys with that mark need look at their second line. */
#ifndef BS_TABLE_LINE_H
#define BS_TABLE_LINE_H

#include "kernels/mixing.h"

#include <string.h>

enum {
    BS_LEAST_SLOTS = 4,
    BS_MOST_SLOTS = 31,
    BS_MOST_FINGERPRINT_BITS = 120,
    BS_HEADER_OFFSET = 62,
    BS_TAG_BITS = 15,
    BS_TAG_MOVED = 1 << BS_TAG_BITS,
    BS_MARKS = 8,
};

/* The header's fields. */
enum {
    BS_USED_SLOTS = 31,
    /* A fingerprint of this home once found no place in the page. Since then, new ones go to the
     * table's annex. Such a line has every mark. */
    BS_LINE_SPILLS = 1 << 5,
    BS_FIRST_MARK = 1 << 8,
    BS_ALL_MARKS = 255 * BS_FIRST_MARK,
};

/* What a stage says of a key. After an add, BS_ABSENT means that it has been put in. */
enum bs_table_answer { BS_FOUND = 0, BS_ABSENT = 1, BS_ASK_ANNEX = 2 };

/* A window's stages have it too. */
struct bs_slot_geometry {
    uint64_t lines; /* a power of two up to one page, and whole pages beyond that */
    unsigned slots; /* in each line */

    /* The rest follows from those two. */
    unsigned fingerprint_bits, rest_bits; /* the first only in a table */
    unsigned page_mask;                   /* the lines of a page, less one */
    uint64_t high_mask; /* a table's fingerprint's bits in the high half of a mixed hash */
    /* If a slot fits one word: where each slot's rest lies in eight bytes of the line. */
    bool is_narrow;
    uint64_t rest_mask;
    uint8_t rest_offsets[BS_MOST_SLOTS + 1], rest_shifts[BS_MOST_SLOTS + 1];
};

struct bs_slot_geometry bs_lay_out_slots(uint64_t lines, unsigned slots, unsigned rest_bits);
struct bs_slot_geometry bs_table_geometry_of(uint64_t lines, unsigned slots);

/* The bits of a fingerprint that one of so many slots keeps. */
static inline unsigned bs_kept_bits(unsigned slots) {
    return BS_HEADER_OFFSET * 8 / slots - 1;
}

/* ---- From a hash to a place ---- */

/* The leading bits of the result depend on all 128. The salt is never 0. */
BS_INLINE bitsift_hash bs_mix(bitsift_hash hash, uint64_t salt) {
    bitsift_hash spread = bs_spread(hash, salt);
    return (bitsift_hash){.high = spread.low, .low = spread.high};
}

BS_INLINE bs_uint128 bs_fingerprint(const struct bs_slot_geometry *geometry, bitsift_hash mixed) {
    return ((bs_uint128)mixed.high << 64 | mixed.low) >> (128 - geometry->fingerprint_bits);
}

BS_INLINE uint64_t bs_home_line(const struct bs_slot_geometry *geometry, bitsift_hash mixed) {
    return bs_multiply(mixed.high & geometry->high_mask, geometry->lines).high;
}

/* A line's number XOR this is the number of the tag's other line. */
BS_INLINE unsigned bs_way_of(const struct bs_slot_geometry *geometry, unsigned tag) {
    return (2 * tag + 1) & geometry->page_mask;
}

/* It comes from bits of the way, so the fingerprints with one mark can lie in only eight lines. */
BS_INLINE unsigned bs_mark_of(unsigned tag) {
    return (unsigned)BS_FIRST_MARK << tag % BS_MARKS;
}

/* ---- The bytes of a line ---- */

struct bs_slot {
    unsigned tag;
    bs_uint128 rest;
};

BS_INLINE bs_uint128 bs_low_bits(unsigned count) {
    return ((bs_uint128)1 << count) - 1;
}

/* What a slot of the home line holds for this key. */
BS_INLINE struct bs_slot bs_slot_for(const struct bs_slot_geometry *geometry, bitsift_hash mixed) {
    bs_uint128 fingerprint = bs_fingerprint(geometry, mixed);
    return (struct bs_slot){(unsigned)fingerprint % BS_TAG_MOVED,
                            fingerprint >> BS_TAG_BITS & bs_low_bits(geometry->rest_bits)};
}

BS_INLINE uint8_t *bs_line_in(uint64_t *words, uint64_t line) {
    return (uint8_t *)(words + line * BS_LANES);
}

BS_INLINE unsigned bs_load_16(const uint8_t *bytes) {
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

BS_INLINE void bs_store_16(uint8_t *bytes, unsigned value) {
    memcpy(bytes, &(uint16_t){(uint16_t)value}, sizeof(uint16_t));
}

BS_INLINE unsigned bs_header_of(const uint8_t *line) {
    return bs_load_16(line + BS_HEADER_OFFSET);
}

BS_INLINE void bs_set_header(uint8_t *line, unsigned header) {
    bs_store_16(line + BS_HEADER_OFFSET, header);
}

BS_INLINE unsigned bs_tag_at(const uint8_t *line, size_t index) {
    return bs_load_16(line + 2 * index);
}

/* A line from a file may claim more slots than it has. */
BS_INLINE unsigned bs_used_slots(const struct bs_slot_geometry *geometry, const uint8_t *line) {
    return (unsigned)bs_min(bs_header_of(line) & BS_USED_SLOTS, geometry->slots);
}

/* Sixteen bytes of a line that hold a slot's whole rest, and where it starts in them. */
struct bs_stretch {
    size_t offset;
    unsigned shift;
    bs_uint128 bits;
};

BS_INLINE struct bs_stretch bs_stretch_of(const struct bs_slot_geometry *geometry,
                                          const uint8_t *line, unsigned index) {
    unsigned first_bit = geometry->slots * 16 + index * geometry->rest_bits;
    struct bs_stretch stretch;
    stretch.offset = bs_min(first_bit / 8, BS_CACHE_LINE_BYTES - sizeof stretch.bits);
    stretch.shift = first_bit - (unsigned)stretch.offset * 8;
    memcpy(&stretch.bits, line + stretch.offset, sizeof stretch.bits);
    return stretch;
}

BS_INLINE struct bs_slot bs_read_slot(const struct bs_slot_geometry *geometry, const uint8_t *line,
                                      unsigned index) {
    struct bs_stretch stretch = bs_stretch_of(geometry, line, index);
    return (struct bs_slot){bs_tag_at(line, index),
                            stretch.bits >> stretch.shift & bs_low_bits(geometry->rest_bits)};
}

BS_INLINE void bs_write_slot(const struct bs_slot_geometry *geometry, uint8_t *line, unsigned index,
                             struct bs_slot slot) {
    struct bs_stretch stretch = bs_stretch_of(geometry, line, index);
    stretch.bits &= ~(bs_low_bits(geometry->rest_bits) << stretch.shift);
    stretch.bits |= slot.rest << stretch.shift;
    memcpy(line + stretch.offset, &stretch.bits, sizeof stretch.bits);
    bs_store_16(line + 2 * (size_t)index, slot.tag);
}

#endif
