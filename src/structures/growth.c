#include "structures/growth.h"

#include "structures/options.h"
#include "structures/solve.h"

#include <math.h>

enum { LEAST_STEP_BYTES = 16 << 10, GUESS_STEP_BYTES = 128 << 20 };

/* A billion keys fit 1.25 GB at 1% only if the first stage gets nearly the whole budget. A small
 * one can leave more for growth at the cost of a few bytes. */
double bs_first_share(const bitsift_options *options, uint64_t capacity) {
    if (options->flags & BITSIFT_CAPACITY_GUESS)
        return BS_GROWTH_SHARE;
    return fmax(BS_GROWTH_SHARE, 0.99 * (double)capacity / ((double)capacity + 300));
}

bool bs_is_near_floor(uint64_t capacity, double rate) {
    return rate < BITSIFT_DEFAULT_ERROR_RATE ||
           (double)capacity * BS_FLOOR_PER_KEY > rate * BS_MOST_FLOOR_SHARE;
}

/* Every stage costs each later key a cache miss, so steps are large until memory matters more. */
static uint64_t wanted_capacity(const bitsift_options *options, uint64_t keys) {
    /* Texts take so much that it always does. */
    if (bs_compares_texts(options) && keys >= (1 << 16))
        return keys / 5 * 3;
    if (keys < (1 << 23))
        return keys * 7;
    return keys < (1 << 28) ? keys * 3 : keys;
}

/* The most bytes for a new stage. One key too many must not more than triple the memory, unless the
 * capacity was a guess and the filter is still small. */
static uint64_t largest_step(const bitsift_options *options, uint64_t bytes) {
    if (bs_imitates_0_1(options) && options->structure == BITSIFT_BLOCKED)
        return UINT64_MAX;
    bool is_guess = options->flags & BITSIFT_CAPACITY_GUESS;
    return bs_max(bytes / 10 * 19, is_guess ? GUESS_STEP_BYTES : LEAST_STEP_BYTES);
}

bitsift_status bs_plan_growth(const bitsift_options *options, const struct bs_total *so_far,
                              bs_next_stage_sizer *size, void *context) {
    if (so_far->bytes >= bs_byte_limit(options))
        return BITSIFT_ERROR_FULL;
    /* A small factor would use up the stages, so it counts only for the first half of them. */
    bool has_own_factor = options->growth && so_far->stages < BS_MAX_REGIONS / 2;
    uint64_t keys = has_own_factor ? bs_saturating_multiply(so_far->last_capacity, options->growth)
                                   : wanted_capacity(options, so_far->capacity);
    uint64_t step_bytes = has_own_factor ? UINT64_MAX : largest_step(options, so_far->bytes);
    /* Settle for a smaller stage if need be, down to one that is not worth its cache miss. */
    uint64_t least = bs_min(keys, so_far->capacity) / 64;
    while (keys > least) {
        uint64_t bytes = size(context, keys);
        if (!bytes)
            keys -= keys / 16 + 1;
        else if (bytes > step_bytes)
            keys = (uint64_t)((double)keys * 0.999 * (double)step_bytes / (double)bytes);
        else
            return BITSIFT_OK;
    }
    return BITSIFT_ERROR_FULL;
}

bitsift_status bs_plan_if_allowed(bs_stage_planner *plan, const bitsift_options *options,
                                  const struct bs_total *so_far, struct bs_shape *next) {
    size_t regions = so_far->stages + (so_far->annex_bytes != 0);
    if (options->flags & BITSIFT_NO_GROW || regions == BS_MAX_REGIONS)
        return BITSIFT_ERROR_FULL;
    return plan(options, so_far, next);
}

uint64_t bs_room_with_growth(bs_stage_planner *plan, const bitsift_options *options,
                             struct bs_total total, uint64_t room, uint64_t wanted) {
    struct bs_shape next;
    while (room < wanted && bs_plan_if_allowed(plan, options, &total, &next) == BITSIFT_OK) {
        room += next.capacity;
        bs_add_to_total(&total, &next);
    }
    return room;
}
