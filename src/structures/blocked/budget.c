/* A key that was never added can be a false positive in any stage, so a filter's rate is the sum of
 * its stages' rates. The rate that the user asked for is thus a budget. Each new stage takes a
 * share of what is left, so the sum stays within it however far the filter grows.
 *
 * The hash takes from the budget too. Seed 0 picks the fast hash, in which two keys have the same
 * hash a little more often than they should. That puts a floor under the rate, which rises with the
 * number of keys. Where the floor would matter, a stage takes BITSIFT_AUTO_SEED, and with it a
 * slower hash that has none. docs/sizing.md has the figures. */
#include "structures/blocked/budget.h"

#include "base/status.h"
#include "structures/blocked/sizing.h"
#include "structures/bloom/solve.h"

#include <math.h>

enum { LEAST_STEP_BYTES = 16 << 10, GUESS_STEP_BYTES = 128 << 20 };

/* A later stage takes this share of the budget that is left. So does a first stage whose capacity
 * is a guess. */
static const double growth_share = 0.25;

/* On the worst ordinary keys the fast hash has 64 bits, so each key adds this much to the floor. */
static const double floor_per_key = 0x1p-64;
/* A filter that may grow keeps this much of its rate for the floor: enough for 2^31 keys. */
static const double floor_reserve = 0x1p-33;
/* A first stage leaves a hundredth of the rate, and its floor must fit in that. */
static const double most_floor_share = 0x1p-7;

/* A billion keys fit 1.25 GB at 1% only if the first stage gets nearly the whole budget. A small
 * one can leave more for growth at the cost of a few bytes. */
static double first_share(const bitsift_options *options, uint64_t capacity) {
    if (options->flags & BITSIFT_CAPACITY_GUESS)
        return growth_share;
    return fmax(growth_share, 0.99 * (double)capacity / ((double)capacity + 300));
}

/* Integers never collide, and release 0.1 did not allow for the floor. */
static bool has_floor(const bitsift_options *options) {
    return options->keys != BITSIFT_KEYS_INT && !options->imitated_version;
}

static bool may_take_auto_seed(const bitsift_options *options) {
    return has_floor(options) && !(options->flags & BITSIFT_KEEP_SEED);
}

static bool is_near_floor(uint64_t capacity, double rate) {
    return rate < BITSIFT_DEFAULT_ERROR_RATE ||
           (double)capacity * floor_per_key > rate * most_floor_share;
}

static void give_seed(const bitsift_options *options, uint64_t seed, struct bs_shape *shape) {
    shape->seed = seed;
    if (!options->imitated_version)
        shape->geometry.salt = bs_salt_of(seed);
}

/* Whether the first stage must leave floor_reserve. One whose capacity is a guess leaves most of
 * the rate anyway, and one near the floor takes the other seed. */
static bool keeps_reserve(const bitsift_options *options, uint64_t capacity, double rate) {
    return has_floor(options) && !options->seed && !(options->flags & BITSIFT_CAPACITY_GUESS) &&
           !is_near_floor(capacity, rate);
}

static bool first_stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                             struct bs_shape *shape) {
    uint64_t max_bytes = bs_byte_limit(options);
    double share = first_share(options, capacity);
    if (keeps_reserve(options, capacity, rate) &&
        bs_size_blocked_stage(capacity, (rate - floor_reserve) * share, max_bytes, shape))
        return true;
    /* A cap that has no room for the reserve has none for growth either, so none is needed. */
    return bs_size_blocked_stage(capacity, rate * share, max_bytes, shape);
}

bitsift_status bs_plan_first_stage(bitsift_options *options, struct bs_shape *shape) {
    BS_TRY(bs_solve_size(first_stage_fits, options, shape));
    if (!options->seed && may_take_auto_seed(options) &&
        is_near_floor(options->capacity, options->error_rate))
        options->seed = BITSIFT_AUTO_SEED;
    give_seed(options, options->seed, shape);
    return BITSIFT_OK;
}

/* Such a filter was told to keep seed 0, or is from release 0.1. */
static bool ignores_floor(const bitsift_options *options) {
    return !options->seed && options->error_rate < BITSIFT_DEFAULT_ERROR_RATE;
}

double bs_hash_floor(const bitsift_options *options, uint64_t keys) {
    return has_floor(options) && !ignores_floor(options) ? (double)keys * floor_per_key : 0;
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

/* Every stage costs each later key a cache miss, so steps are large until memory matters more. */
static uint64_t wanted_capacity(const struct bs_total *total) {
    uint64_t keys = total->capacity;
    if (keys < (1 << 23))
        return keys * 7;
    return keys < (1 << 28) ? keys * 3 : keys;
}

/* The most bytes for a new stage. One key too many must not more than triple the memory, unless the
 * capacity was a guess and the filter is still small. */
static uint64_t largest_step(const bitsift_options *options, const struct bs_total *total) {
    if (options->imitated_version)
        return UINT64_MAX;
    bool is_guess = options->flags & BITSIFT_CAPACITY_GUESS;
    return bs_max(total->bytes / 10 * 19, is_guess ? GUESS_STEP_BYTES : LEAST_STEP_BYTES);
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

static bool next_stage_fits(const bitsift_options *options, struct bs_total total, uint64_t keys,
                            struct bs_shape *next) {
    uint64_t seed = next_seed(options, &total, keys);
    total.unseeded_capacity += seed ? 0 : keys;
    double rate = bs_spare_rate(options, &total) * growth_share;
    if (!(rate > 0) ||
        !bs_size_blocked_stage(keys, rate, bs_byte_limit(options) - total.bytes, next))
        return false;
    give_seed(options, seed, next);
    return true;
}

bitsift_status bs_plan_next_stage(const bitsift_options *options, const struct bs_total *total,
                                  const struct bs_shape *last, struct bs_shape *next) {
    if (total->stages == BS_MAX_STAGES || total->bytes >= bs_byte_limit(options))
        return BITSIFT_ERROR_FULL;
    /* A small factor would use up the stages, so it counts only for the first half of them. */
    bool has_own_factor = options->growth && total->stages < BS_MAX_STAGES / 2;
    uint64_t keys = has_own_factor ? bs_saturating_multiply(last->capacity, options->growth)
                                   : wanted_capacity(total);
    uint64_t step_bytes = has_own_factor ? UINT64_MAX : largest_step(options, total);
    /* Settle for a smaller stage if need be, down to one that is not worth its cache miss. */
    uint64_t least = bs_min(keys, total->capacity) / 64;
    while (keys > least) {
        if (!next_stage_fits(options, *total, keys, next))
            keys -= keys / 16 + 1;
        else if (next->bytes > step_bytes)
            keys = (uint64_t)((double)keys * 0.999 * (double)step_bytes / (double)next->bytes);
        else
            return BITSIFT_OK;
    }
    return BITSIFT_ERROR_FULL;
}
