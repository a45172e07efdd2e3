#include "structures/fingerprints.h"

#include "base/status.h"
#include "structures/options.h"

#include <math.h>

/* Enough for 2^33 keys, and less than half of the default rate. */
static const double least_floor_reserve = 0x1p-31;

bitsift_refusal bs_settle_fingerprint_options(bitsift_options *options) {
    if (options->flags & BITSIFT_OVERFILL)
        return (bitsift_refusal){
            BITSIFT_REFUSED_OPTION, "overfill",
            "does not apply to a fingerprint table or a window, whose slots run out"};
    return BS_ACCEPTED;
}

double bs_lines_for_uneven_pages(double keys, unsigned slots, double deviations) {
    /* Solves mean + deviations * sqrt(mean) = fillable for the square root. */
    double fillable = BS_FILLABLE_SHARE * BS_PAGE_CACHE_LINES * slots, half = deviations / 2;
    double root = sqrt(fillable + half * half) - half;
    return keys / (root * root) * BS_PAGE_CACHE_LINES;
}

/* Rounds up to a power of two up to one page, and to whole pages beyond that. */
static double allowed_lines(double lines) {
    if (lines <= BS_PAGE_CACHE_LINES)
        return exp2(ceil(log2(fmax(lines, 2))));
    return ceil(lines / BS_PAGE_CACHE_LINES) * BS_PAGE_CACHE_LINES;
}

static void shape_stage(const struct bs_slot_layout *layout, uint64_t lines, unsigned slots,
                        uint64_t capacity, struct bs_shape *shape) {
    *shape = (struct bs_shape){.bytes = lines * BS_CACHE_LINE_BYTES,
                               .capacity = capacity,
                               .slotted = layout->geometry_of(lines, slots)};
    shape->error_rate = layout->rate_of(shape, capacity);
}

bool bs_size_slotted_stage(const struct bs_slot_layout *layout, uint64_t capacity,
                           struct bs_stage_demands demands, struct bs_shape *shape) {
    double fewest = INFINITY;
    unsigned best_slots = 0;
    /* Of two geometries of one size, the first has the longer fingerprints. */
    for (unsigned slots = layout->least_slots; slots <= layout->most_slots; slots++) {
        double lines =
            allowed_lines(layout->lines_for((double)capacity, demands.rate, demands.load, slots));
        if (lines < fewest) {
            fewest = lines;
            best_slots = slots;
        }
    }
    if (fewest * BS_CACHE_LINE_BYTES > (double)demands.max_bytes)
        return false;
    shape_stage(layout, (uint64_t)fewest, best_slots, capacity, shape);
    return true;
}

bool bs_read_slotted_shape(const struct bs_slot_layout *layout, uint64_t bytes, uint64_t slots,
                           uint64_t capacity, struct bs_shape *shape) {
    uint64_t lines = bytes / BS_CACHE_LINE_BYTES;
    if (bytes % BS_CACHE_LINE_BYTES || allowed_lines((double)lines) != (double)lines ||
        slots < layout->least_slots || slots > layout->most_slots || !capacity)
        return false;
    shape_stage(layout, lines, (unsigned)slots, capacity, shape);
    return true;
}

static bool takes_auto_seed(const bitsift_options *options, uint64_t capacity, double rate) {
    return !options->seed && options->keys != BITSIFT_KEYS_INT &&
           !(options->flags & BS_KEEP_SEED) && bs_is_near_floor(capacity, rate);
}

/* The part of the rate that is kept for the floor. Integers never collide. A filter that must keep
 * seed 0 at a tight rate ignores the floor. */
static double floor_reserve(const bitsift_options *options, double rate) {
    if (options->seed || options->keys == BITSIFT_KEYS_INT || rate < BITSIFT_DEFAULT_ERROR_RATE)
        return 0;
    return fmax(least_floor_reserve, rate * BS_MOST_FLOOR_SHARE);
}

static bool covers_floor(const bitsift_options *options, uint64_t capacity) {
    double reserve = floor_reserve(options, options->error_rate);
    return reserve == 0 || (double)capacity * BS_FLOOR_PER_KEY <= reserve;
}

double bs_first_stage_rate(const bitsift_options *options, uint64_t capacity, double rate) {
    bool has_floor = !takes_auto_seed(options, capacity, rate);
    double reserve = has_floor ? floor_reserve(options, rate) : 0;
    return (rate - reserve) * bs_first_share(options, capacity);
}

bitsift_status bs_plan_first_slotted_stage(bs_stage_sizer *fits, bitsift_options *options,
                                           struct bs_shape *shape) {
    BS_TRY(bs_solve_size(fits, options, shape));
    if (takes_auto_seed(options, options->capacity, options->error_rate))
        options->seed = BITSIFT_AUTO_SEED;
    return BITSIFT_OK;
}

double bs_slotted_spare_rate(const bitsift_options *options, const struct bs_total *so_far) {
    return options->error_rate - floor_reserve(options, options->error_rate) - so_far->error_rate;
}

bool bs_slotted_stages_keep_rate(const bitsift_options *options, const struct bs_total *total) {
    return bs_slotted_spare_rate(options, total) >= 0 && covers_floor(options, total->capacity);
}

struct next_stage {
    const struct bs_slot_layout *layout;
    const bitsift_options *options;
    uint64_t capacity_so_far;
    struct bs_stage_demands demands;
    struct bs_shape *shape;
};

static uint64_t size_next_stage(void *context, uint64_t keys) {
    const struct next_stage *next = context;
    bool fits = covers_floor(next->options, next->capacity_so_far + keys) &&
                bs_size_slotted_stage(next->layout, keys, next->demands, next->shape);
    return fits ? next->shape->bytes : 0;
}

bitsift_status bs_plan_next_slotted_stage(const struct bs_slot_layout *layout,
                                          const bitsift_options *options,
                                          const struct bs_total *so_far,
                                          struct bs_stage_demands demands, struct bs_shape *next) {
    if (!(demands.rate > 0) || so_far->bytes >= demands.max_bytes)
        return BITSIFT_ERROR_FULL;
    demands.max_bytes -= so_far->bytes;
    return bs_plan_growth(options, so_far, size_next_stage,
                          &(struct next_stage){layout, options, so_far->capacity, demands, next});
}
