/* The work on a page of a window's stage that is too rare to need a kernel's vectors. Lines are
 * numbered from the start of the page. */
#include "kernels/window_line.h"

struct bs_slot_geometry bs_window_geometry_of(uint64_t lines, unsigned slots) {
    return bs_lay_out_slots(lines, slots, bs_window_kept_bits(slots) - BS_LIFE_SHIFT);
}

struct page {
    const struct bs_slot_geometry *geometry;
    uint64_t *words;
    uint32_t stamp;
};

static unsigned aged_halfword(struct page page, const uint8_t *line, size_t slot) {
    unsigned halfword = bs_tag_at(line, slot);
    return halfword - (unsigned)bs_min(halfword, bs_age_of_line(line, page.stamp) * BS_WINDOW_TAGS);
}

/* The number of slots, if all are in use. */
static size_t free_slot(struct page page, const uint8_t *line) {
    size_t slot = 0;
    while (slot < page.geometry->slots && aged_halfword(page, line, slot) >= BS_WINDOW_TAGS)
        slot++;
    return slot;
}

static void bring_up_to_date(struct page page, uint8_t *line) {
    for (size_t slot = 0; slot < page.geometry->slots; slot++)
        bs_store_16(line + 2 * slot, aged_halfword(page, line, slot));
    bs_stamp_line(line, page.stamp);
}

/* An entry that could move to its other line. */
struct mover {
    uint8_t line, slot;
};

static void move_entry(struct page page, struct mover mover, unsigned to) {
    uint8_t *source = bs_line_in(page.words, mover.line), *target = bs_line_in(page.words, to);
    bring_up_to_date(page, target);
    bs_write_entry(page.geometry, target, free_slot(page, target),
                   aged_halfword(page, source, mover.slot),
                   bs_rest_at(page.geometry, source, mover.slot));
    bs_store_16(source + 2 * (size_t)mover.slot, 0);
}

/* The search goes breadth first, and moves nothing until it has found room. */
bool bs_free_window_slot(const struct bs_slot_geometry *geometry, uint64_t *words, uint32_t stamp,
                         unsigned first, unsigned second) {
    struct page page = {geometry, words, stamp};
    struct mover came_by[BS_PAGE_CACHE_LINES];
    bool is_queued[BS_PAGE_CACHE_LINES] = {false};
    uint8_t queue[BS_PAGE_CACHE_LINES] = {(uint8_t)first, (uint8_t)second};
    is_queued[first] = is_queued[second] = true;
    for (size_t next = 0, queued = 2; next < queued; next++) {
        struct mover mover = {.line = queue[next]};
        for (; mover.slot < geometry->slots; mover.slot++) {
            unsigned tag = bs_tag_at(bs_line_in(words, mover.line), mover.slot);
            unsigned line = (unsigned)bs_other_line(geometry, mover.line, tag);
            if (is_queued[line])
                continue;
            is_queued[line] = true;
            queue[queued++] = (uint8_t)line;
            came_by[line] = mover;
            if (free_slot(page, bs_line_in(words, line)) == geometry->slots)
                continue;
            for (; line != first && line != second; line = came_by[line].line)
                move_entry(page, came_by[line], line);
            return true;
        }
    }
    return false;
}
