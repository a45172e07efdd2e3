#include "structures/chosen_rate.h"

#include "structures/options.h"
#include "structures/solve.h"

#include <math.h>

static bool is_loose(double rate) {
    return rate > BITSIFT_DEFAULT_ERROR_RATE;
}

uint32_t bs_origin_of_new_rate(const bitsift_options *options) {
    bool is_given = options->error_rate != 0 && !(options->flags & BITSIFT_PRESET_RATE);
    return is_given ? BS_CHOSEN_RATE : BITSIFT_PRESET_RATE;
}

uint16_t bs_rate_origin_to_save(const bitsift_options *options) {
    return is_loose(options->error_rate) ? (uint16_t)(options->flags & BS_RATE_ORIGINS) : 0;
}

double bs_rate_to_accept(double rate) {
    return is_loose(rate) ? bs_round_rate_up(rate) : 0;
}

/* ---- Sets of releases 0.1 and 0.2, whose files do not say ---- */

/* As the module's BF.ADD and CF.ADD made them. Only its BF commands gave a growth unasked. */
static bool has_presets_of_module(const bitsift_options *options) {
    bool is_bloom = options->growth && options->capacity == 100;
    bool is_cuckoo = options->structure == BITSIFT_TABLE && options->capacity == 1024;
    return options->error_rate == 0.01 && (is_bloom || is_cuckoo);
}

/* Bits and hashes gave a power of two or 0.9 or, with a capacity, more digits than people type. */
static bool follows_from_bits(double rate) {
    int exponent;
    double digits = rate / pow(10, floor(log10(rate)) - 5);
    return frexp(rate, &exponent) == 0.5 || rate == 0.9 || fabs(digits - round(digits)) > 1e-6;
}

static bool follows_from_cap(bitsift_options options, uint64_t version) {
    double rate = options.error_rate;
    options.error_rate = 0;
    options.imitated_version = version;
    bitsift_info plan;
    return options.capacity && options.max_bytes &&
           bs_find_structure(options.structure)->plan(&options, &plan) == BITSIFT_OK &&
           plan.error_rate == rate;
}

uint32_t bs_origin_of_saved_rate(const bitsift_options *options) {
    uint32_t abilities = bitsift_abilities(options->structure);
    if (options->flags & BS_RATE_ORIGINS || !is_loose(options->error_rate))
        return options->flags & BS_RATE_ORIGINS;
    bool is_preset =
        abilities & BITSIFT_IS_IMPORTED || has_presets_of_module(options) ||
        (abilities & BITSIFT_MATCHES_GUAVA && follows_from_bits(options->error_rate)) ||
        follows_from_cap(*options, BS_LAST_RELEASED_VERSION) ||
        follows_from_cap(*options, BS_FIRST_RELEASED_VERSION);
    return is_preset ? BITSIFT_PRESET_RATE : BS_CHOSEN_RATE;
}
