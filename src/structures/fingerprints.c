#include "structures/fingerprints.h"

#include "structures/growth.h"

#include <math.h>

/* Enough for 2^33 keys, and less than half of the default rate. */
static const double least_floor_reserve = 0x1p-31;

bitsift_refusal bs_settle_fingerprint_options(bitsift_options *options) {
    if (options->flags & BITSIFT_OVERFILL)
        return (bitsift_refusal){BITSIFT_REFUSED_OPTION, "overfill",
                                 "does not apply to a table or a window, whose slots run out"};
    return BS_ACCEPTED;
}

double bs_lines_for_uneven_pages(double keys, unsigned slots, double deviations) {
    /* Solves mean + deviations * sqrt(mean) = fillable for the square root. */
    double fillable = BS_FILLABLE_SHARE * BS_PAGE_CACHE_LINES * slots, half = deviations / 2;
    double root = sqrt(fillable + half * half) - half;
    return keys / (root * root) * BS_PAGE_CACHE_LINES;
}

double bs_allowed_lines(double lines) {
    if (lines <= BS_PAGE_CACHE_LINES)
        return exp2(ceil(log2(fmax(lines, 2))));
    return ceil(lines / BS_PAGE_CACHE_LINES) * BS_PAGE_CACHE_LINES;
}

bool bs_are_allowed_lines(uint64_t bytes) {
    uint64_t lines = bytes / BS_CACHE_LINE_BYTES;
    return bytes % BS_CACHE_LINE_BYTES == 0 && lines >= 2 &&
           (lines % BS_PAGE_CACHE_LINES == 0 || bs_popcount(lines) == 1);
}

bool bs_takes_auto_seed(const bitsift_options *options, uint64_t capacity, double rate) {
    return !options->seed && options->keys != BITSIFT_KEYS_INT &&
           !(options->flags & BITSIFT_KEEP_SEED) && bs_is_near_floor(capacity, rate);
}

/* Integers never collide. A filter that must keep seed 0 at a tight rate ignores the floor. */
double bs_floor_reserve(const bitsift_options *options, double rate) {
    if (options->seed || options->keys == BITSIFT_KEYS_INT || rate < BITSIFT_DEFAULT_ERROR_RATE)
        return 0;
    return fmax(least_floor_reserve, rate * BS_MOST_FLOOR_SHARE);
}

bool bs_covers_floor(double reserve, uint64_t capacity) {
    return reserve == 0 || (double)capacity * BS_FLOOR_PER_KEY <= reserve;
}

double bs_first_stage_rate(const bitsift_options *options, uint64_t capacity, double rate) {
    bool has_floor = !bs_takes_auto_seed(options, capacity, rate);
    double reserve = has_floor ? bs_floor_reserve(options, rate) : 0;
    return (rate - reserve) * bs_first_share(options, capacity);
}
