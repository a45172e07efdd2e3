/* The size of a classic filter, as pure functions. */
#include "structures/classic/classic.h"

#include "structures/solve.h"

#include <math.h>

/* As Guava 33.4 and later size it. Where Guava refuses a size of zero, this takes one word. */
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
    return true;
}

static double rate_with(const struct bs_shape *shape, double keys) {
    return pow(-expm1(-keys * shape->probes / ((double)shape->bytes * 8)), shape->probes);
}

static uint64_t capacity_at(const struct bs_shape *shape, double rate) {
    double fill = pow(rate, 1.0 / shape->probes);
    double keys = -log1p(-fmin(fill, 0.999999)) * (double)shape->bytes * 8 / shape->probes;
    return (uint64_t)fmax(keys, 1);
}

/* The options give the bits and the hashes, and at most one of the capacity and the rate. */
static bitsift_status plan_given_bits(bitsift_options *options, struct bs_shape *shape) {
    *shape = (struct bs_shape){.layout = &bs_classic_layout,
                               .bytes = bs_divide_up(options->bits, 64) * 8,
                               .probes = options->hashes};
    if (shape->bytes > bs_byte_limit(options))
        return BITSIFT_ERROR_TOO_LARGE;
    if (options->capacity) {
        double rate = rate_with(shape, (double)options->capacity);
        options->error_rate = fmin(fmax(rate, BITSIFT_MIN_ERROR_RATE), nextafter(1, 0));
    } else {
        /* K hashes suit rates near 2^-K. A filter that was sized sanely stays below twice that. */
        if (options->error_rate == 0)
            options->error_rate =
                fmin(fmax(exp2(1.0 - shape->probes), BITSIFT_MIN_ERROR_RATE), 0.9);
        options->capacity = capacity_at(shape, options->error_rate);
    }
    shape->capacity = options->capacity;
    shape->error_rate = options->error_rate;
    return BITSIFT_OK;
}

bitsift_status bs_plan_classic(bitsift_options *options, struct bs_shape *shape) {
    options->flags |= BITSIFT_NO_GROW;
    return options->bits ? plan_given_bits(options, shape)
                         : bs_solve_size(stage_fits, options, shape);
}

double bs_classic_drops(const struct bs_shape *shape) {
    enum { STEPS = 256 };
    double step_keys = (double)shape->capacity / STEPS, drops = 0;
    for (int step = 0; step < STEPS; step++)
        drops += step_keys * rate_with(shape, step_keys * (step + 0.5));
    return drops;
}
