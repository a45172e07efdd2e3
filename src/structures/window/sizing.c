/* Fewer slots in a line give longer fingerprints. A stage takes the smallest geometry that has both
 * room for its entries and fingerprints long enough for its rate. */
#include "structures/window/sizing.h"

#include "base/status.h"
#include "structures/fingerprints.h"
#include "structures/solve.h"

#include <math.h>

/* A page that overflows makes the filter grow, and each page gets a new chance at that in every
 * generation. This many make the chance about 1e-11. */
static const double page_deviations = 7;

/* A key matches an entry with its fingerprint in either of its two lines. */
double bs_window_rate(const struct bs_window_shape *shape, uint64_t entries) {
    double in_two_lines = 2 * (double)entries / (double)shape->geometry.lines;
    return ldexp(in_two_lines, -(int)bs_window_kept_bits(shape->geometry.slots));
}

static double lines_to_hold(double entries, unsigned slots) {
    /* In a small stage, it is a few of the lines that may get too many. */
    double lines = (entries + page_deviations * sqrt(entries)) / (BS_FILLABLE_SHARE * slots);
    return fmax(lines, bs_lines_for_uneven_pages(entries, slots, page_deviations));
}

static bool size_stage(uint64_t capacity, double rate, uint64_t max_bytes,
                       struct bs_window_shape *shape) {
    double fewest = INFINITY;
    unsigned best_slots = 0;
    /* Of two geometries of one size, the first has the longer fingerprints. */
    for (unsigned slots = BS_LEAST_WINDOW_SLOTS; slots <= BS_MOST_WINDOW_SLOTS; slots++) {
        double for_rate = ldexp(2 * (double)capacity / rate, -(int)bs_window_kept_bits(slots));
        double lines = bs_allowed_lines(fmax(lines_to_hold((double)capacity, slots), for_rate));
        if (lines < fewest) {
            fewest = lines;
            best_slots = slots;
        }
    }
    if (fewest * BS_CACHE_LINE_BYTES > (double)max_bytes)
        return false;
    *shape =
        (struct bs_window_shape){bs_window_geometry_of((uint64_t)fewest, best_slots), capacity};
    return true;
}

static bool first_stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                             void *shape) {
    return rate >= BITSIFT_MIN_WINDOW_ERROR_RATE && capacity <= BS_MAX_COUNT &&
           size_stage(capacity + bs_divide_up(capacity, BS_GENERATIONS_PER_WINDOW),
                      bs_first_stage_rate(options, capacity, rate), bs_byte_limit(options), shape);
}

bitsift_status bs_plan_first_window_stage(bitsift_options *options, struct bs_window_shape *shape) {
    BS_TRY(bs_solve_size(first_stage_fits, options, shape));
    if (bs_takes_auto_seed(options, options->capacity, options->error_rate))
        options->seed = BITSIFT_AUTO_SEED;
    return BITSIFT_OK;
}

struct next_stage {
    struct bs_growth so_far;
    double rate, reserve;
    uint64_t byte_limit;
    struct bs_window_shape *shape;
};

static uint64_t size_next_stage(void *context, uint64_t entries) {
    const struct next_stage *next = context;
    if (!bs_covers_floor(next->reserve, next->so_far.capacity + entries) ||
        !size_stage(entries, next->rate, next->byte_limit - next->so_far.bytes, next->shape))
        return 0;
    return bs_window_stage_bytes(next->shape);
}

bitsift_status bs_plan_next_window_stage(const bitsift_options *options,
                                         struct bs_window_total total,
                                         struct bs_window_shape *shape) {
    double reserve = bs_floor_reserve(options, options->error_rate);
    struct next_stage next = {.so_far = total.growth,
                              .rate = (options->error_rate - reserve - total.error_rate) *
                                      BS_GROWTH_SHARE,
                              .reserve = reserve,
                              .byte_limit = bs_byte_limit(options),
                              .shape = shape};
    if (!(next.rate > 0))
        return BITSIFT_ERROR_FULL;
    return bs_plan_growth(options, total.growth, size_next_stage, &next);
}
