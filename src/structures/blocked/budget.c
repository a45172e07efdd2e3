/* growth.h explains the budget, and the floor that the fast hash puts under the rate. A blocked
 * filter that grows until the floor matters gives its later stages the automatic seed. */
#include "structures/blocked/budget.h"

#include "base/status.h"
#include "structures/blocked/sizing.h"
#include "structures/growth.h"
#include "structures/options.h"
#include "structures/solve.h"

#include <math.h>

/* A filter that may grow keeps this much of its rate for the floor: enough for 2^31 keys. */
static const double floor_reserve = 0x1p-33;

/* Integers never collide, and release 0.1 did not allow for the floor. */
static bool has_floor(const bitsift_options *options) {
    return options->keys != BITSIFT_KEYS_INT && !bs_imitates_0_1(options);
}

static bool may_take_auto_seed(const bitsift_options *options) {
    return has_floor(options) && !(options->flags & BS_KEEP_SEED);
}

static void give_seed(const bitsift_options *options, uint64_t seed, struct bs_shape *shape) {
    shape->seed = seed;
    shape->geometry.salt = bs_salt_of(seed);
    if (options->imitated_version)
        shape->geometry.placement =
            bs_imitates_0_1(options) ? BS_PLACEMENT_OF_0_1 : BS_PLACEMENT_OF_0_2;
}

/* Whether the first stage must leave floor_reserve. One whose capacity is a guess leaves most of
 * the rate anyway, and one near the floor takes the other seed. */
static bool keeps_reserve(const bitsift_options *options, uint64_t capacity, double rate) {
    return has_floor(options) && !options->seed && !(options->flags & BITSIFT_CAPACITY_GUESS) &&
           !bs_is_near_floor(capacity, rate);
}

static bool first_stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                             void *shape) {
    uint64_t max_bytes = bs_byte_limit(options);
    double share = bs_first_share(options, capacity);
    if (keeps_reserve(options, capacity, rate) &&
        bs_size_blocked_stage(capacity, (rate - floor_reserve) * share, max_bytes, shape))
        return true;
    /* A cap that has no room for the reserve has none for growth either, so none is needed. */
    return bs_size_blocked_stage(capacity, rate * share, max_bytes, shape);
}

bitsift_status bs_plan_first_stage(bitsift_options *options, struct bs_shape *shape) {
    BS_TRY(bs_solve_size(first_stage_fits, options, shape));
    if (!options->seed && may_take_auto_seed(options) &&
        bs_is_near_floor(options->capacity, options->error_rate))
        options->seed = BITSIFT_AUTO_SEED;
    give_seed(options, options->seed, shape);
    return BITSIFT_OK;
}

/* Such a filter was told to keep seed 0, or is from release 0.1. */
static bool ignores_floor(const bitsift_options *options) {
    return !options->seed && options->error_rate < BITSIFT_DEFAULT_ERROR_RATE;
}

double bs_hash_floor(const bitsift_options *options, uint64_t keys) {
    return has_floor(options) && !ignores_floor(options) ? (double)keys * BS_FLOOR_PER_KEY : 0;
}

double bs_spare_rate(const bitsift_options *options, const struct bs_total *total) {
    double left = options->error_rate - total->error_rate;
    double floor = bs_hash_floor(options, total->unseeded_capacity);
    if (floor == 0)
        return left;
    if (left > fmax(floor, floor_reserve))
        return left - fmax(floor, floor_reserve);
    /* A filter that is below its floor already, as one from 0.1 can be, must still grow. */
    return left > floor ? left - floor : left;
}

/* A filter with two seeds is slow, and cannot take ready-made hashes. So it takes the second seed
 * only where the floor would break its rate. If it has a stage from 0.1, that would not help. */
static uint64_t next_seed(const bitsift_options *options, const struct bs_total *total,
                          uint64_t keys) {
    if (options->seed || total->old_stages || !may_take_auto_seed(options) ||
        ignores_floor(options))
        return options->seed;
    double left = options->error_rate - total->error_rate;
    double floor = bs_hash_floor(options, total->unseeded_capacity) + bs_hash_floor(options, keys);
    bool fits = floor <= left / 2 || (floor <= floor_reserve && floor_reserve < left);
    return fits ? 0 : BITSIFT_AUTO_SEED;
}

struct next_stage {
    const bitsift_options *options;
    const struct bs_total *total;
    struct bs_shape *shape;
};

static uint64_t size_next_stage(void *context, uint64_t keys) {
    const struct next_stage *next = context;
    const bitsift_options *options = next->options;
    struct bs_total total = *next->total;
    uint64_t seed = next_seed(options, &total, keys);
    total.unseeded_capacity += seed ? 0 : keys;
    double rate = bs_spare_rate(options, &total) * BS_GROWTH_SHARE;
    if (!(rate > 0) ||
        !bs_size_blocked_stage(keys, rate, bs_byte_limit(options) - total.bytes, next->shape))
        return 0;
    give_seed(options, seed, next->shape);
    return next->shape->bytes;
}

bitsift_status bs_plan_next_stage(const bitsift_options *options, const struct bs_total *total,
                                  struct bs_shape *next) {
    return bs_plan_growth(options, total, size_next_stage,
                          &(struct next_stage){options, total, next});
}
