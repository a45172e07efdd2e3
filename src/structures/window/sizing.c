/* The size of a window's stages, and their shares of its rate, as pure functions. Fewer slots in a
 * line give longer fingerprints. */
#include "structures/window/window.h"

/* A page that overflows makes the filter grow, and each page gets a new chance at that in every
 * generation. This many make the chance about 1e-11. */
static const double page_deviations = 7;

/* A key matches an entry with its fingerprint in either of its two lines. */
double bs_window_rate(const struct bs_shape *shape, uint64_t entries) {
    double in_two_lines = 2 * (double)entries / (double)shape->slotted.lines;
    return ldexp(in_two_lines, -(int)bs_window_kept_bits(shape->slotted.slots));
}

static double lines_for(double entries, double rate, double load, unsigned slots) {
    /* In a small stage, it is a few of the lines that may get too many. */
    double lines = (entries + page_deviations * sqrt(entries)) / (load * slots);
    lines = fmax(lines, bs_lines_for_uneven_pages(entries, slots, page_deviations));
    return fmax(lines, ldexp(2 * entries / rate, -(int)bs_window_kept_bits(slots)));
}

const struct bs_slot_layout bs_window_layout = {BS_LEAST_WINDOW_SLOTS, BS_MOST_WINDOW_SLOTS,
                                                bs_window_geometry_of, lines_for, bs_window_rate};

static struct bs_stage_demands demands_for(const bitsift_options *options, double rate) {
    return (struct bs_stage_demands){rate, BS_FILLABLE_SHARE, bs_byte_limit(options)};
}

static bool first_stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                             void *shape) {
    uint64_t entries = capacity + bs_divide_up(capacity, BS_GENERATIONS_PER_WINDOW);
    double share = bs_first_stage_rate(options, capacity, rate);
    return rate >= BITSIFT_MIN_WINDOW_ERROR_RATE && capacity <= BS_MAX_COUNT &&
           bs_size_slotted_stage(&bs_window_layout, entries, demands_for(options, share), shape);
}

bitsift_status bs_plan_first_window_stage(bitsift_options *options, struct bs_shape *shape) {
    return bs_plan_first_slotted_stage(first_stage_fits, options, shape);
}

bitsift_status bs_plan_next_window_stage(const bitsift_options *options,
                                         const struct bs_total *so_far, struct bs_shape *next) {
    double share = bs_slotted_spare_rate(options, so_far) * BS_GROWTH_SHARE;
    return bs_plan_next_slotted_stage(&bs_window_layout, options, so_far,
                                      demands_for(options, share), next);
}
