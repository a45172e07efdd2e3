#include "kernels/table_page.h"

struct bs_slot_geometry bs_lay_out_slots(uint64_t lines, unsigned slots, unsigned rest_bits) {
    struct bs_slot_geometry geometry = {
        .lines = lines,
        .slots = slots,
        .rest_bits = rest_bits,
        .page_mask = (unsigned)bs_min(lines, BS_PAGE_CACHE_LINES) - 1,
        .rest_mask = (uint64_t)bs_low_bits(rest_bits),
    };
    for (unsigned i = 0; i < slots; i++) {
        unsigned first_bit = slots * 16 + i * rest_bits;
        unsigned offset = (unsigned)bs_min(first_bit / 8, BS_CACHE_LINE_BYTES - sizeof(uint64_t));
        geometry.rest_offsets[i] = (uint8_t)offset;
        geometry.rest_shifts[i] = (uint8_t)(first_bit - offset * 8);
    }
    return geometry;
}

struct bs_slot_geometry bs_table_geometry_of(uint64_t lines, unsigned slots) {
    unsigned kept_bits = bs_kept_bits(slots);
    /* With these bits, the fingerprints of one home lie too close together to share a slot's. */
    unsigned bits = (unsigned)bs_min(kept_bits + bs_highest_bit(lines), BS_MOST_FINGERPRINT_BITS);
    struct bs_slot_geometry geometry = bs_lay_out_slots(lines, slots, kept_bits - BS_TAG_BITS);
    geometry.fingerprint_bits = bits;
    geometry.high_mask = UINT64_MAX << (64 - bs_min(bits, 64));
    geometry.is_narrow = kept_bits <= 64;
    return geometry;
}

struct page {
    const struct bs_slot_geometry *geometry;
    uint64_t *words;
};

static uint8_t *line_at(struct page page, unsigned line) {
    return bs_line_in(page.words, line);
}

static unsigned used_slots(struct page page, unsigned line) {
    return bs_used_slots(page.geometry, line_at(page, line));
}

static bool has_room(struct page page, unsigned line) {
    return used_slots(page, line) < page.geometry->slots;
}

static unsigned other_line(struct page page, unsigned line, unsigned tag) {
    return line ^ bs_way_of(page.geometry, tag);
}

static struct bs_slot in_other_line(struct bs_slot slot) {
    slot.tag ^= BS_TAG_MOVED;
    return slot;
}

/* ---- Single slots ---- */

static void append(struct page page, unsigned line, struct bs_slot slot) {
    uint8_t *bytes = line_at(page, line);
    bs_write_slot(page.geometry, bytes, used_slots(page, line), slot);
    bs_set_header(bytes, bs_header_of(bytes) + 1);
    if (slot.tag & BS_TAG_MOVED) {
        uint8_t *home = line_at(page, other_line(page, line, slot.tag));
        bs_set_header(home, bs_header_of(home) | bs_mark_of(slot.tag));
    }
}

/* Whether any fingerprint of this home that has the tag's mark still lies in its second line. */
static bool needs_mark(struct page page, unsigned home, unsigned tag) {
    if (bs_header_of(line_at(page, home)) & BS_LINE_SPILLS)
        return true;
    enum { WAYS = BS_PAGE_CACHE_LINES / 2 };
    for (unsigned like = tag % BS_MARKS; like < WAYS; like += BS_MARKS) {
        unsigned line = other_line(page, home, like);
        for (unsigned i = 0; i < used_slots(page, line); i++) {
            unsigned found = bs_tag_at(line_at(page, line), i);
            if (found & BS_TAG_MOVED && other_line(page, line, found) == home &&
                bs_mark_of(found) == bs_mark_of(tag))
                return true;
        }
    }
    return false;
}

/* The last slot fills the gap. A mark that is left behind would cost lookups a cache miss, and
 * under churn every mark would end up set. */
static struct bs_slot take_out(struct page page, unsigned line, unsigned index) {
    uint8_t *bytes = line_at(page, line);
    unsigned last = used_slots(page, line) - 1;
    struct bs_slot slot = bs_read_slot(page.geometry, bytes, index);
    bs_write_slot(page.geometry, bytes, index, bs_read_slot(page.geometry, bytes, last));
    bs_write_slot(page.geometry, bytes, last, (struct bs_slot){0});
    bs_set_header(bytes, (bs_header_of(bytes) & ~(unsigned)BS_USED_SLOTS) | last);
    unsigned home = other_line(page, line, slot.tag);
    if (slot.tag & BS_TAG_MOVED && !needs_mark(page, home, slot.tag)) {
        uint8_t *marked = line_at(page, home);
        bs_set_header(marked, bs_header_of(marked) & ~bs_mark_of(slot.tag));
    }
    return slot;
}

/* ---- Making room ---- */

/* How the search came to a line: by a fingerprint that could move there from another. */
struct step {
    bool is_reached;
    uint8_t from_line, from_index;
};

/* Makes the moves that led to `line`, the last one first. Returns the line where they began. */
static unsigned move_along(struct page page, const struct step *steps, unsigned line) {
    while (steps[line].from_line != line) {
        struct step step = steps[line];
        append(page, line, in_other_line(take_out(page, step.from_line, step.from_index)));
        line = step.from_line;
    }
    return line;
}

/* Frees a slot in one of two full lines, and says in which. The search goes breadth first and moves
 * nothing until it has found room, so a failure leaves nothing to undo. */
static bool make_room(struct page page, unsigned home, unsigned second, unsigned *freed) {
    struct step steps[BS_PAGE_CACHE_LINES] = {0};
    uint8_t queue[BS_PAGE_CACHE_LINES];
    size_t queued = 0;
    queue[queued++] = (uint8_t)home;
    queue[queued++] = (uint8_t)second;
    steps[home] = (struct step){.is_reached = true, .from_line = (uint8_t)home};
    steps[second] = (struct step){.is_reached = true, .from_line = (uint8_t)second};
    for (size_t next = 0; next < queued; next++) {
        uint8_t from = queue[next];
        for (unsigned i = 0; i < page.geometry->slots; i++) {
            unsigned to = other_line(page, from, bs_tag_at(line_at(page, from), i));
            if (steps[to].is_reached)
                continue;
            steps[to] = (struct step){true, from, (uint8_t)i};
            queue[queued++] = (uint8_t)to;
            if (has_room(page, to)) {
                *freed = move_along(page, steps, to);
                return true;
            }
        }
    }
    return false;
}

bool bs_put_in_page(const struct bs_slot_geometry *geometry, uint64_t *words, unsigned home,
                    struct bs_slot slot) {
    struct page page = {geometry, words};
    unsigned second = other_line(page, home, slot.tag);
    unsigned line = has_room(page, home) ? home : second;
    if (!has_room(page, line) && !make_room(page, home, second, &line))
        return false;
    append(page, line, line == home ? slot : in_other_line(slot));
    return true;
}

static bool take_from_line(struct page page, unsigned line, struct bs_slot slot) {
    const uint8_t *bytes = line_at(page, line);
    for (unsigned i = 0; i < used_slots(page, line); i++) {
        if (bs_tag_at(bytes, i) == slot.tag &&
            bs_read_slot(page.geometry, bytes, i).rest == slot.rest) {
            take_out(page, line, i);
            return true;
        }
    }
    return false;
}

bool bs_take_from_page(const struct bs_slot_geometry *geometry, uint64_t *words, unsigned home,
                       struct bs_slot slot) {
    struct page page = {geometry, words};
    if (take_from_line(page, home, slot))
        return true;
    return bs_header_of(line_at(page, home)) & bs_mark_of(slot.tag) &&
           take_from_line(page, other_line(page, home, slot.tag), in_other_line(slot));
}
