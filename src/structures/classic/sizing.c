/* The size of a classic filter, as pure functions. */
#include "structures/classic/classic.h"

#include "structures/solve.h"

#include <math.h>

/* A key's bits lie at equal steps, and there are only as many steps as bits. So a key may meet one
 * with the same step and share most of its bits, or have a step that comes back to the same few.
 * The sum of the hashes wraps, which breaks such cycles unless the size is near a power of two.
 * The factors are fitted to simulations with 3 to 30 hashes, from 1% to 52% full. The unit tests
 * hold the result against counted false positives. */
static double rate_at_fill(const struct bs_shape *shape, double fill) {
    if (fill >= 1 || shape->probes == 1)
        return fill;
    double bits = (double)shape->bytes * 8, keys_per_bit = -log1p(-fill) / shape->probes;
    double odd_part = (double)(shape->bytes >> bs_lowest_bit(shape->bytes));
    double shifts = (1 + fill) * fmin(1 / (1 - fill), shape->probes - 1);
    double by_sharing = (2.6 - 0.6 / odd_part) * shifts * keys_per_bit;
    double by_cycles = fill * (1 + 1.4 * fill) / odd_part;
    return fmin(pow(fill, shape->probes) + (by_sharing + by_cycles) / bits, 1);
}

static double fill_with(const struct bs_shape *shape, double keys) {
    return -expm1(-keys * shape->probes / ((double)shape->bytes * 8));
}

static double true_rate(const struct bs_shape *shape, uint64_t keys) {
    return rate_at_fill(shape, fill_with(shape, (double)keys));
}

static double textbook_rate(const struct bs_shape *shape, double keys) {
    return pow(fill_with(shape, keys), shape->probes);
}

/* Guava rounds its number of hashes, so hardly any of its filters has exactly the rate asked for.
 */
double bs_correct_classic_rate(const struct bs_shape *shape, double fill, double guavas_rate) {
    double rate = rate_at_fill(shape, fill);
    return rate > 1.1 * guavas_rate ? rate : guavas_rate;
}

double bs_classic_rate_when_full(const struct bs_shape *shape) {
    return bs_correct_classic_rate(shape, fill_with(shape, (double)shape->capacity),
                                   shape->error_rate);
}

/* The bits tell the keys only up to chance, so this allows for four standard deviations. */
bool bs_may_be_just_full(const struct bs_shape *shape, double keys) {
    double bits = (double)shape->bytes * 8, load = (double)shape->capacity * shape->probes / bits;
    double fewest = fmax(keys - 4 * sqrt(bits * (expm1(load) - load)) / shape->probes, 0);
    double rate =
        bs_correct_classic_rate(shape, fill_with(shape, fewest), textbook_rate(shape, fewest));
    return rate <= 1.1 * shape->error_rate;
}

/* Earlier releases went by the textbook alone. */
static bool misses_rate(const bitsift_options *options, const struct bs_shape *shape) {
    return !options->imitated_version && bs_classic_rate_when_full(shape) > shape->error_rate;
}

/* ---- From a capacity and a rate ---- */

/* The least size from the shape's own up that holds its rate, or one above any limit. It has an odd
 * number of words, as that gives the lowest rate. */
static uint64_t bytes_to_hold_rate(struct bs_shape shape) {
    uint64_t low = shape.bytes / 16, high = BITSIFT_MAX_BYTES / 16;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        shape.bytes = middle * 16 + 8;
        if (true_rate(&shape, shape.capacity) <= shape.error_rate)
            high = middle;
        else
            low = middle + 1;
    }
    return high * 16 + 8;
}

/* A larger filter may do better with fewer hashes. */
static struct bs_shape enlarged(struct bs_shape shape) {
    struct bs_shape best = shape;
    best.bytes = UINT64_MAX;
    for (; shape.probes; shape.probes--) {
        uint64_t bytes = bytes_to_hold_rate(shape);
        if (bytes <= best.bytes) {
            best.bytes = bytes;
            best.probes = shape.probes;
        }
    }
    return best;
}

/* As Guava 33.4 and later size it, so that the two merge, unless that size misses the rate. Where
 * Guava refuses a size of zero, this takes one word. */
static bool stage_fits(const bitsift_options *options, uint64_t capacity, double rate,
                       void *result) {
    struct bs_shape *shape = result;
    double bytes = fmax(ceil(trunc(bs_textbook_bits((double)capacity, rate)) / 64), 1) * 8;
    if (bytes > (double)bs_byte_limit(options))
        return false;
    *shape = (struct bs_shape){.layout = &bs_classic_layout,
                               .bytes = (uint64_t)bytes,
                               .probes = (unsigned)fmax(1, floor(-log(rate) / BS_LN2 + 0.5)),
                               .capacity = capacity,
                               .error_rate = rate};
    if (misses_rate(options, shape))
        *shape = enlarged(*shape);
    return shape->bytes <= bs_byte_limit(options);
}

/* ---- From bits and hashes ---- */

static uint64_t textbook_capacity(const struct bs_shape *shape) {
    double fill = pow(shape->error_rate, 1.0 / shape->probes);
    double keys = -log1p(-fmin(fill, 0.999999)) * (double)shape->bytes * 8 / shape->probes;
    return (uint64_t)fmax(keys, 1);
}

/* For a shape whose own capacity is too many. It is 1 even if that is too many. */
static uint64_t keys_within_rate(const struct bs_shape *shape) {
    uint64_t fitting = 1, too_many = shape->capacity;
    while (too_many - fitting > 1) {
        uint64_t keys = fitting + (too_many - fitting) / 2;
        if (true_rate(shape, keys) <= shape->error_rate)
            fitting = keys;
        else
            too_many = keys;
    }
    return fitting;
}

static double within_range(double rate) {
    return fmin(fmax(rate, BITSIFT_MIN_ERROR_RATE), nextafter(1, 0));
}

/* The options give the bits and the hashes, and at most one of the capacity and the rate. */
static bitsift_status plan_given_bits(bitsift_options *options, struct bs_shape *shape) {
    *shape = (struct bs_shape){.layout = &bs_classic_layout,
                               .bytes = bs_divide_up(options->bits, 64) * 8,
                               .probes = options->hashes,
                               .capacity = options->capacity,
                               .error_rate = options->error_rate};
    if (shape->bytes > bs_byte_limit(options))
        return BITSIFT_ERROR_TOO_LARGE;
    if (shape->capacity) {
        shape->error_rate = within_range(textbook_rate(shape, (double)shape->capacity));
    } else {
        /* K hashes suit rates near 2^-K. A filter that was sized sanely stays below twice that. */
        if (shape->error_rate == 0)
            shape->error_rate = fmin(within_range(exp2(1.0 - shape->probes)), 0.9);
        shape->capacity = textbook_capacity(shape);
    }
    if (misses_rate(options, shape) && options->error_rate != 0)
        shape->capacity = keys_within_rate(shape);
    else if (misses_rate(options, shape))
        shape->error_rate = within_range(bs_classic_rate_when_full(shape));
    options->capacity = shape->capacity;
    options->error_rate = shape->error_rate;
    return BITSIFT_OK;
}

/* ---- The plan ---- */

bitsift_status bs_plan_classic(bitsift_options *options, struct bs_shape *shape) {
    options->flags |= BITSIFT_NO_GROW;
    return options->bits ? plan_given_bits(options, shape)
                         : bs_solve_size(stage_fits, options, shape);
}

double bs_classic_drops(const struct bs_shape *shape) {
    enum { STEPS = 256 };
    double step_keys = (double)shape->capacity / STEPS, drops = 0;
    for (int step = 0; step < STEPS; step++)
        drops += step_keys * rate_at_fill(shape, fill_with(shape, step_keys * (step + 0.5)));
    return drops;
}
