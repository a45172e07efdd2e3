/* Fewer slots in a line give longer fingerprints, and so do more lines. A stage takes the smallest
 * geometry that has both room for its keys and fingerprints long enough for its rate. */
#include "structures/table/sizing.h"

#include "base/status.h"
#include "structures/fingerprints.h"
#include "structures/growth.h"
#include "structures/solve.h"
#include "structures/table/annex.h"

#include <math.h>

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

double bs_table_rate(const struct bs_table_shape *shape, uint64_t count) {
    return ldexp((double)count, -(int)shape->geometry.fingerprint_bits);
}

static double lines_to_hold(double keys, unsigned slots, double load) {
    double lines = keys / (load * slots);
    if (lines <= BS_PAGE_CACHE_LINES)
        return lines;
    return fmax(lines, bs_lines_for_uneven_pages(keys, slots, page_deviations));
}

static bool size_stage(uint64_t capacity, double rate, double load, uint64_t max_bytes,
                       struct bs_table_shape *shape) {
    double bits = ceil(log2((double)capacity / rate)), fewest = INFINITY;
    if (!(bits <= BS_MOST_FINGERPRINT_BITS))
        return false;
    unsigned best_slots = 0;
    /* Of two geometries of one size, the first has the longer fingerprints. */
    for (unsigned slots = BS_LEAST_SLOTS; slots <= BS_MOST_SLOTS; slots++) {
        double for_rate = exp2(bits - bs_kept_bits(slots));
        double lines =
            bs_allowed_lines(fmax(lines_to_hold((double)capacity, slots, load), for_rate));
        if (lines < fewest) {
            fewest = lines;
            best_slots = slots;
        }
    }
    if (fewest * BS_CACHE_LINE_BYTES > (double)max_bytes)
        return false;
    *shape = (struct bs_table_shape){bs_table_geometry_of((uint64_t)fewest, best_slots), capacity};
    return true;
}

/* ---- The budget ---- */

/* A table's rate rises in a straight line as it fills, so it drops half of its capacity times its
 * full rate. This gives the full rate at which that equals a blocked filter's drops. */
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
    return size_stage(capacity, share, load, stage_byte_limit(options, BS_LEAST_ANNEX_BYTES),
                      shape);
}

bitsift_status bs_plan_first_table_stage(bitsift_options *options, struct bs_table_shape *shape) {
    BS_TRY(bs_solve_size(first_stage_fits, options, shape));
    if (bs_takes_auto_seed(options, options->capacity, options->error_rate))
        options->seed = BITSIFT_AUTO_SEED;
    return BITSIFT_OK;
}

bool bs_table_keeps_rate(const bitsift_options *options, const struct bs_table_total *total) {
    double reserve = bs_floor_reserve(options, options->error_rate);
    return total->error_rate <= options->error_rate - reserve &&
           bs_covers_floor(reserve, total->capacity);
}

struct next_stage {
    const struct bs_table_total *total;
    double rate, reserve;
    uint64_t max_bytes;
    struct bs_table_shape *shape;
};

static uint64_t size_next_stage(void *context, uint64_t keys) {
    const struct next_stage *next = context;
    bool fits = size_stage(keys, next->rate, full_load, next->max_bytes, next->shape) &&
                bs_covers_floor(next->reserve, next->total->capacity + keys);
    return fits ? bs_table_stage_bytes(next->shape) : 0;
}

bitsift_status bs_plan_next_table_stage(const bitsift_options *options,
                                        const struct bs_table_total *total,
                                        struct bs_table_shape *shape) {
    double reserve = bs_floor_reserve(options, options->error_rate);
    double left = options->error_rate - reserve - total->error_rate;
    if (options->flags & BITSIFT_FEW_DROPS)
        left *= few_drops_share;
    uint64_t limit = stage_byte_limit(options, total->annex_bytes);
    if (!(left > 0) || total->bytes >= limit)
        return BITSIFT_ERROR_FULL;
    struct next_stage next = {.total = total,
                              .rate = left * BS_GROWTH_SHARE,
                              .reserve = reserve,
                              .max_bytes = limit - total->bytes,
                              .shape = shape};
    struct bs_growth so_far = {.stages = total->stages,
                               .bytes = total->bytes,
                               .capacity = total->capacity,
                               .last_capacity = total->last_capacity};
    return bs_plan_growth(options, so_far, size_next_stage, &next);
}
