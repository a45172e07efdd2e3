#include "structures/solve.h"

#include <math.h>

enum { DEFAULT_CAPACITY = 1 << 16 };

uint64_t bs_byte_limit(const bitsift_options *options) {
    return options->max_bytes ? bs_min(options->max_bytes, BITSIFT_MAX_BYTES) : BITSIFT_MAX_BYTES;
}

bitsift_refusal bs_check_filter_size(const bitsift_options *options) {
    if (options->bits && options->capacity && options->error_rate != 0)
        return (bitsift_refusal){BITSIFT_REFUSED_TWO_SIZES, "bits",
                                 "can go with capacity or error_rate but not both, as either "
                                 "decides the other"};
    bool has_size = options->capacity || options->max_bytes || options->bits;
    if (!has_size && options->flags & BITSIFT_NO_GROW)
        return (bitsift_refusal){BITSIFT_REFUSED_NO_SIZE, "capacity",
                                 "or max_bytes is needed for a filter that does not grow"};
    return BS_ACCEPTED;
}

/* A rate that is worked out has three significant digits. Such rates are numbered in steps, which
 * rise from BITSIFT_MIN_ERROR_RATE. */
enum { RATES_PER_DECADE = 900, RATE_DECADES = 24, HALF_RATE_STEP = 23 * RATES_PER_DECADE + 400 };

static double rate_at_step(int step) {
    int decade = step / RATES_PER_DECADE;
    double rate = (100 + step % RATES_PER_DECADE) / pow(10, RATE_DECADES + 2 - decade);
    return fmax(rate, BITSIFT_MIN_ERROR_RATE);
}

double bs_round_rate_up(double rate) {
    int too_low = -1, enough = RATE_DECADES * RATES_PER_DECADE - 1;
    while (enough - too_low > 1) {
        int step = (too_low + enough) / 2;
        if (rate_at_step(step) >= rate * (1 - 1e-12))
            enough = step;
        else
            too_low = step;
    }
    return rate_at_step(enough);
}

static double best_rate(bs_stage_sizer *fits, const bitsift_options *options, void *shape) {
    int too_low = -1, enough = HALF_RATE_STEP;
    while (enough - too_low > 1) {
        int step = (too_low + enough) / 2;
        if (fits(options, options->capacity, rate_at_step(step), shape))
            enough = step;
        else
            too_low = step;
    }
    return rate_at_step(enough);
}

static uint64_t most_keys(bs_stage_sizer *fits, const bitsift_options *options, void *shape) {
    uint64_t fitting = 1, too_many = bs_byte_limit(options) * 8 + 2;
    while (too_many - fitting > 1) {
        uint64_t keys = fitting + (too_many - fitting) / 2;
        if (fits(options, keys, options->error_rate, shape))
            fitting = keys;
        else
            too_many = keys;
    }
    return fitting;
}

bitsift_status bs_solve_size(bs_stage_sizer *fits, bitsift_options *options, void *shape) {
    if (options->error_rate == 0 && options->capacity && options->max_bytes)
        options->error_rate = best_rate(fits, options, shape);
    else if (options->error_rate == 0)
        options->error_rate = BITSIFT_DEFAULT_ERROR_RATE;

    if (!options->capacity && options->max_bytes) {
        options->capacity = most_keys(fits, options, shape);
    } else if (!options->capacity) {
        options->capacity = DEFAULT_CAPACITY;
        options->flags |= BITSIFT_CAPACITY_GUESS;
    }
    bool is_within_limit = fits(options, options->capacity, options->error_rate, shape);
    return is_within_limit ? BITSIFT_OK : BITSIFT_ERROR_TOO_LARGE;
}
