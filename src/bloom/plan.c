#include "bloom/plan.h"

#include "base/options.h"
#include "base/status.h"
#include "bloom/model.h"

#include <math.h>

#define LN2 0.6931471805599453

enum { DEFAULT_CAPACITY = 1 << 16, LARGE_CAPACITY = 100000 };
enum { LEAST_STEP_BYTES = 16 << 10, GUESS_STEP_BYTES = 128 << 20 };

/* No large filter takes more than this over the textbook size. */
static const double size_tolerance = 1.11;
/* A further cache miss for each key has to save at least 2% of the memory. */
static const double worthwhile_saving = 0.98;
/* A stage whose size nobody vouched for takes this share of the error budget that is left. */
static const double growth_share = 0.25;

/* On the worst ordinary keys the fast hash has 64 bits, so each key in a filter adds this much to
 * its rate. The sum is the hash's floor. */
static const double floor_per_key = 0x1p-64;
/* A filter that may grow keeps this much of its rate for the floor: enough for 2^31 keys. */
static const double floor_reserve = 0x1p-33;
/* A first stage leaves a hundredth of the rate, and its floor must fit in that. */
static const double most_floor_share = 0x1p-7;

static double textbook_bits(double keys, double rate) {
    return -keys * log(rate) / (LN2 * LN2); /* in this order, to round as Guava does */
}

/* The model gives the mean over all sets of keys. One filter strays from it by about the square
 * root of its size, so that much is added to keep each filter within the promise. */
static double padded_bytes(double keys, double keys_per_line, unsigned segments) {
    double lines = keys / keys_per_line;
    return ceil(lines + sqrt(lines / segments) + 0.5) * segments * BS_LINE_BYTES;
}

static double best_keys_per_line(unsigned segments, double rate, unsigned *best_lanes) {
    double ideal_lanes = -log2(rate) / segments, best = 0;
    unsigned most = (unsigned)fmin(ceil(ideal_lanes), BS_LINE_WORDS);
    for (unsigned lanes = most > 2 ? most - 2 : 1; lanes <= most; lanes++) {
        double keys = bs_keys_per_line(segments, lanes, rate);
        if (keys > best) {
            best = keys;
            *best_lanes = lanes;
        }
    }
    return best;
}

uint64_t bs_capacity_at(const struct bs_shape *shape, double rate) {
    struct bs_geometry geometry = shape->geometry;
    rate = fmin(rate, 0.5);
    if (!(pow(rate, 1.0 / geometry.segments) >= BS_MIN_LINE_RATE))
        return 0;
    double lines = (double)geometry.segment_lines;
    double unpadded = fmax(lines - sqrt(lines / geometry.segments) - 0.5, 0);
    return (uint64_t)(unpadded * bs_keys_per_line(geometry.segments, geometry.lanes, rate));
}

/* Takes the fewest lines for each key that are within the tolerance and within `max_bytes`. */
static bool plan_blocked(uint64_t capacity, double rate, uint64_t max_bytes,
                         struct bs_shape *shape) {
    rate = fmin(rate, 0.5); /* beyond that, a smaller filter saves next to nothing */
    double keys = (double)capacity, large = fmax(keys, LARGE_CAPACITY);
    /* Judged against the whole promise, of which a large first stage has over 98.5%. */
    double tolerated = size_tolerance * textbook_bits(large, rate / 0.985) / 8;
    double bytes = INFINITY, density = 0;
    struct bs_geometry geometry = {0};
    for (unsigned segments = 1; segments <= BS_MAX_SEGMENTS; segments++) {
        if (pow(rate, 1.0 / segments) < BS_MIN_LINE_RATE)
            continue;
        unsigned lanes = 0;
        double keys_per_line = best_keys_per_line(segments, rate, &lanes);
        if (density > worthwhile_saving * keys_per_line / segments)
            break;
        density = keys_per_line / segments;
        geometry = (struct bs_geometry){.segments = segments, .lanes = lanes};
        bytes = padded_bytes(keys, keys_per_line, segments);
        if (bytes <= (double)max_bytes && padded_bytes(large, keys_per_line, segments) <= tolerated)
            break;
    }
    if (!geometry.segments || bytes > (double)max_bytes)
        return false;
    geometry.segment_lines = (uint64_t)bytes / BS_LINE_BYTES / geometry.segments;
    *shape = (struct bs_shape){
        .bytes = (uint64_t)bytes, .geometry = geometry, .capacity = capacity, .error_rate = rate};
    return true;
}

/* As Guava 33.4 and later size it. Where Guava refuses a size of zero, this takes one word. */
static bool plan_classic(uint64_t capacity, double rate, uint64_t max_bytes,
                         struct bs_shape *shape) {
    double bytes = fmax(ceil(trunc(textbook_bits((double)capacity, rate)) / 64), 1) * 8;
    if (bytes > (double)max_bytes)
        return false;
    *shape = (struct bs_shape){.bytes = (uint64_t)bytes,
                               .hashes = (unsigned)fmax(1, floor(-log(rate) / LN2 + 0.5)),
                               .capacity = capacity,
                               .error_rate = rate};
    return true;
}

/* A billion keys fit 1.25 GB at 1% only if the first stage gets nearly the whole budget. A small
 * one can leave more for growth at the cost of a few bytes. */
static double first_share(const bitsift_options *options, uint64_t capacity) {
    if (options->flags & BITSIFT_CAPACITY_GUESS)
        return growth_share;
    return fmax(growth_share, 0.99 * (double)capacity / ((double)capacity + 300));
}

static uint64_t byte_limit(const bitsift_options *options) {
    return options->max_bytes ? bs_min(options->max_bytes, BITSIFT_MAX_BYTES) : BITSIFT_MAX_BYTES;
}

static bool has_floor(const bitsift_options *options) {
    return options->structure == BITSIFT_BLOCKED && options->keys != BITSIFT_KEYS_INT &&
           !options->imitated_version;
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
    if (options->structure == BITSIFT_BLOCKED && !options->imitated_version)
        shape->geometry.salt = bs_salt_of(seed);
}

/* A guessed stage leaves most of the rate anyway. */
static bool keeps_reserve(const bitsift_options *options, uint64_t capacity, double rate) {
    return has_floor(options) && !options->seed && !(options->flags & BITSIFT_CAPACITY_GUESS) &&
           !is_near_floor(capacity, rate);
}

static bool first_stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                             struct bs_shape *shape) {
    uint64_t max_bytes = byte_limit(options);
    if (options->structure == BITSIFT_CLASSIC)
        return plan_classic(capacity, rate, max_bytes, shape);
    double share = first_share(options, capacity);
    /* A cap that has no room for the reserve has none for growth either. */
    return (keeps_reserve(options, capacity, rate) &&
            plan_blocked(capacity, (rate - floor_reserve) * share, max_bytes, shape)) ||
           plan_blocked(capacity, rate * share, max_bytes, shape);
}

/* The rates with three significant digits, rising from BITSIFT_MIN_ERROR_RATE. */
enum { RATES_PER_DECADE = 900, RATE_DECADES = 24, HALF_RATE_STEP = 23 * RATES_PER_DECADE + 400 };

static double rate_at_step(int step) {
    int decade = step / RATES_PER_DECADE;
    double rate = (100 + step % RATES_PER_DECADE) / pow(10, RATE_DECADES + 2 - decade);
    return fmax(rate, BITSIFT_MIN_ERROR_RATE);
}

static double best_rate(const bitsift_options *options) {
    struct bs_shape shape;
    int too_low = -1, fits = HALF_RATE_STEP;
    while (fits - too_low > 1) {
        int step = (too_low + fits) / 2;
        bool ok = first_stage_fits(options, options->capacity, rate_at_step(step), &shape);
        *(ok ? &fits : &too_low) = step;
    }
    return rate_at_step(fits);
}

static uint64_t most_keys(const bitsift_options *options) {
    struct bs_shape shape;
    uint64_t fits = 1, too_many = byte_limit(options) * 8 + 2;
    while (too_many - fits > 1) {
        uint64_t keys = fits + (too_many - fits) / 2;
        *(first_stage_fits(options, keys, options->error_rate, &shape) ? &fits : &too_many) = keys;
    }
    return fits;
}

static double classic_rate(const struct bs_shape *shape, double keys) {
    return pow(-expm1(-keys * shape->hashes / ((double)shape->bytes * 8)), shape->hashes);
}

static bitsift_status plan_given_bits(bitsift_options *options, struct bs_shape *shape) {
    *shape =
        (struct bs_shape){.bytes = bs_divide_up(options->bits, 64) * 8, .hashes = options->hashes};
    if (shape->bytes > byte_limit(options))
        return BITSIFT_ERROR_TOO_LARGE;
    if (options->capacity && options->error_rate != 0)
        return BITSIFT_ERROR_ARGUMENT;
    if (options->capacity) {
        double rate = classic_rate(shape, (double)options->capacity);
        options->error_rate = fmin(fmax(rate, BITSIFT_MIN_ERROR_RATE), nextafter(1, 0));
    } else {
        /* K hashes suit rates near 2^-K. Twice that is past any filter that was sized sanely. */
        if (options->error_rate == 0)
            options->error_rate =
                fmin(fmax(exp2(1.0 - shape->hashes), BITSIFT_MIN_ERROR_RATE), 0.9);
        double fill = pow(options->error_rate, 1.0 / shape->hashes);
        double keys = -log1p(-fmin(fill, 0.999999)) * (double)shape->bytes * 8 / shape->hashes;
        options->capacity = (uint64_t)fmax(keys, 1);
    }
    shape->capacity = options->capacity;
    shape->error_rate = options->error_rate;
    return BITSIFT_OK;
}

bitsift_status bs_plan_first_stage(bitsift_options *options, struct bs_shape *shape) {
    if (options->structure == BITSIFT_CLASSIC)
        options->flags |= BITSIFT_NO_GROW;
    if (options->bits)
        return plan_given_bits(options, shape);
    if (options->error_rate == 0)
        options->error_rate = options->capacity && options->max_bytes ? best_rate(options)
                                                                      : BITSIFT_DEFAULT_ERROR_RATE;
    if (!options->capacity && options->max_bytes) {
        options->capacity = most_keys(options);
    } else if (!options->capacity) {
        if (options->flags & BITSIFT_NO_GROW)
            return BITSIFT_ERROR_ARGUMENT;
        options->capacity = DEFAULT_CAPACITY;
        options->flags |= BITSIFT_CAPACITY_GUESS;
    }
    if (!first_stage_fits(options, options->capacity, options->error_rate, shape))
        return BITSIFT_ERROR_TOO_LARGE;
    if (!options->seed && may_take_auto_seed(options) &&
        is_near_floor(options->capacity, options->error_rate))
        options->seed = BITSIFT_AUTO_SEED;
    give_seed(options, options->seed, shape);
    return BITSIFT_OK;
}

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
    return bs_saturating_multiply(keys, keys < (1 << 23) ? 7 : keys < (1 << 28) ? 3 : 1);
}

/* One key too many at most triples the memory, unless the size was a guess and is still small. */
static uint64_t largest_step(const bitsift_options *options, const struct bs_total *total) {
    if (options->imitated_version)
        return UINT64_MAX;
    bool is_guess = options->flags & BITSIFT_CAPACITY_GUESS;
    return bs_max(total->bytes / 10 * 19, is_guess ? GUESS_STEP_BYTES : LEAST_STEP_BYTES);
}

/* Two seeds are slow and shut out a caller's hashes, so a filter takes the second only where the
 * floor would break its promise, and not where an old stage has broken it already. */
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
    if (!(rate > 0) || !plan_blocked(keys, rate, byte_limit(options) - total.bytes, next))
        return false;
    give_seed(options, seed, next);
    return true;
}

bitsift_status bs_plan_next_stage(const bitsift_options *options, const struct bs_total *total,
                                  const struct bs_shape *last, struct bs_shape *next) {
    if (options->flags & BITSIFT_NO_GROW || total->stages == BS_MAX_STAGES ||
        total->bytes >= byte_limit(options))
        return BITSIFT_ERROR_FULL;
    bool has_own_factor = options->growth && total->stages < BS_MAX_STAGES / 2;
    uint64_t keys = has_own_factor ? bs_saturating_multiply(last->capacity, options->growth)
                                   : wanted_capacity(total);
    uint64_t step_bytes = has_own_factor ? UINT64_MAX : largest_step(options, total);
    /* Settle for a smaller stage if need be, down to one that is not worth its cache miss. */
    for (uint64_t least = bs_min(keys, total->capacity) / 64; keys > least;) {
        if (!next_stage_fits(options, *total, keys, next))
            keys -= keys / 16 + 1;
        else if (next->bytes > step_bytes)
            keys = (uint64_t)((double)keys * 0.999 * (double)step_bytes / (double)next->bytes);
        else
            return BITSIFT_OK;
    }
    return BITSIFT_ERROR_FULL;
}

bitsift_info bs_describe_plan(const bitsift_options *options, const struct bs_shape *newest) {
    unsigned segments = newest->geometry.segments;
    return (bitsift_info){
        .structure = options->structure,
        .keys = options->keys,
        .capacity = newest->capacity,
        .initial_capacity = options->capacity,
        .error_rate = options->error_rate,
        .bytes = newest->bytes,
        .max_bytes = options->max_bytes,
        .seed = options->seed,
        .flags = options->flags & BS_SAVED_FLAGS,
        .growth = options->growth,
        .stages = 1,
        .lines = segments ? segments : newest->hashes,
        .hashes = segments ? segments * newest->geometry.lanes : newest->hashes,
        .funnel = options->funnel,
    };
}

static double classic_drops(const struct bs_shape *shape) {
    enum { STEPS = 256 };
    double step_keys = (double)shape->capacity / STEPS, drops = 0;
    for (int step = 0; step < STEPS; step++)
        drops += step_keys * classic_rate(shape, step_keys * (step + 0.5));
    return drops;
}

bitsift_status bitsift_plan(const bitsift_options *given, bitsift_info *info) {
    bitsift_options options;
    struct bs_shape shape;
    BS_TRY(bs_read_options(given, &options));
    if (options.structure == BITSIFT_BITMAP)
        return BITSIFT_ERROR_UNSUPPORTED;
    BS_TRY(bs_plan_first_stage(&options, &shape));
    bitsift_info plan = bs_describe_plan(&options, &shape);
    plan.expected_drops = shape.hashes ? classic_drops(&shape)
                                       : bs_expected_drops(shape.geometry, (double)shape.capacity);
    bs_write_info(&plan, info);
    return BITSIFT_OK;
}
