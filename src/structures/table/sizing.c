/* The size of a table's stages, and their shares of its rate, as pure functions. Fewer slots in a
 * line give longer fingerprints, and so do more lines. */
#include "structures/table/table.h"

/* The share of the slots that a full stage uses. Beyond it, so many keys need their second line
 * that the table loses its lead. A guessed capacity is seldom reached, and so may be tighter. */
static const double full_load = 0.82, guessed_load = 0.86;

/* A page that overflows costs only some records of the annex. */
static const double page_deviations = 5;

/* At one rate, a table drops about nine times as many keys as a blocked filter while it fills. */
static const double few_drops_share = 0.1;

/* Under a cap, the stages leave one part in this many for the annex. */
enum { CAP_PARTS_PER_ANNEX = 16 };

/* ---- One stage ---- */

double bs_table_rate(const struct bs_shape *shape, uint64_t count) {
    return ldexp((double)count, -(int)shape->slotted.fingerprint_bits);
}

static double lines_to_hold(double keys, unsigned slots, double load) {
    double lines = keys / (load * slots);
    if (lines <= BS_PAGE_CACHE_LINES)
        return lines;
    return fmax(lines, bs_lines_for_uneven_pages(keys, slots, page_deviations));
}

static double lines_for(double keys, double rate, double load, unsigned slots) {
    double bits = ceil(log2(keys / rate));
    if (!(bits <= BS_MOST_FINGERPRINT_BITS))
        return INFINITY;
    return fmax(lines_to_hold(keys, slots, load), exp2(bits - bs_kept_bits(slots)));
}

const struct bs_slot_layout bs_table_layout = {BS_LEAST_SLOTS, BS_MOST_SLOTS, bs_table_geometry_of,
                                               lines_for, bs_table_rate};

/* ---- The budget ---- */

/* The full rate at which bs_slotted_drops equals a blocked filter's drops. */
static double rate_for_few_drops(const bitsift_options *options, uint64_t capacity, double rate) {
    bitsift_options blocked = *options;
    blocked.structure = BITSIFT_BLOCKED;
    blocked.capacity = capacity;
    blocked.error_rate = rate;
    blocked.max_bytes = 0;
    bitsift_info plan;
    if (bs_blocked_structure.plan(&blocked, &plan) < 0)
        return 0;
    return 2 * plan.expected_drops / (double)capacity;
}

/* The bytes that the stages may take together. */
static uint64_t stage_byte_limit(const bitsift_options *options, uint64_t annex_bytes) {
    uint64_t limit = bs_byte_limit(options);
    return limit - bs_min(limit, bs_max(annex_bytes, limit / CAP_PARTS_PER_ANNEX));
}

static bool first_stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                             void *shape) {
    double share = bs_first_stage_rate(options, capacity, rate);
    if (options->flags & BITSIFT_FEW_DROPS) {
        /* A blocked filter of a few keys drops next to none, which no fingerprint can match. */
        double least = ldexp((double)capacity, -BS_MOST_FINGERPRINT_BITS);
        share = fmin(share, fmax(rate_for_few_drops(options, capacity, rate), least));
    }
    double load = options->flags & BITSIFT_CAPACITY_GUESS ? guessed_load : full_load;
    struct bs_stage_demands demands = {share, load,
                                       stage_byte_limit(options, BS_LEAST_ANNEX_BYTES)};
    return bs_size_slotted_stage(&bs_table_layout, capacity, demands, shape);
}

bitsift_status bs_plan_first_table_stage(bitsift_options *options, struct bs_shape *shape) {
    return bs_plan_first_slotted_stage(first_stage_fits, options, shape);
}

bitsift_status bs_plan_next_table_stage(const bitsift_options *options,
                                        const struct bs_total *so_far, struct bs_shape *next) {
    double spare = bs_slotted_spare_rate(options, so_far);
    if (options->flags & BITSIFT_FEW_DROPS)
        spare *= few_drops_share;
    struct bs_stage_demands demands = {spare * BS_GROWTH_SHARE, full_load,
                                       stage_byte_limit(options, so_far->annex_bytes)};
    return bs_plan_next_slotted_stage(&bs_table_layout, options, so_far, demands, next);
}
