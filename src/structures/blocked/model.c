#include "structures/blocked/model.h"

#include <math.h>

/* The chance that a key that was never added finds all its bits set in one segment. A cache line
 * holds a Poisson number of keys, `load` on average. Inclusion-exclusion over the probed bits then
 * gives that chance as a sum of terms, each of them weight * exp(-load * decay). */
struct segment_model {
    unsigned terms;
    double weight[1 << BS_LANES], decay[1 << BS_LANES];
};

/* The chance that one key sets any of the probed bits in the lanes of `subset`. */
static double chance_to_hit(unsigned subset, unsigned lanes) {
    unsigned open = (1U << lanes) - 1;
    double misses = 0;
    for (unsigned turn = 0; turn < BS_LANES; turn++) {
        double miss = 1;
        unsigned turned = open << turn | open >> (BS_LANES - turn);
        for (unsigned shared = subset & turned; shared; shared &= shared - 1)
            miss *= 63.0 / 64;
        misses += miss;
    }
    return 1 - misses / BS_LANES;
}

static void build_model(unsigned lanes, struct segment_model *model) {
    model->terms = 0;
    for (unsigned subset = 0; subset < 1U << lanes; subset++) {
        double decay = chance_to_hit(subset, lanes); /* exact, so equal terms compare equal */
        unsigned term = 0;
        while (term < model->terms && model->decay[term] != decay)
            term++;
        if (term == model->terms) {
            model->terms++;
            model->decay[term] = decay;
            model->weight[term] = 0;
        }
        model->weight[term] += bs_popcount(subset) % 2 ? -1 : 1;
    }
}

static double segment_rate(const struct segment_model *model, double load) {
    double rate = 0;
    for (unsigned term = 0; term < model->terms; term++)
        rate += model->weight[term] * exp(-load * model->decay[term]);
    return fmax(rate, 0);
}

/* The stage's rate averaged over its filling from empty to `load`, by Simpson's rule. */
static double mean_rate(const struct segment_model *model, unsigned segments, double load,
                        unsigned steps) {
    double sum = 0;
    for (unsigned step = 1; step <= steps; step++) {
        double weight = step == steps ? 1 : 2 + 2 * (step % 2);
        sum += weight * pow(segment_rate(model, load * step / steps), segments);
    }
    return sum / (3 * steps);
}

double bs_most_load(unsigned segments, unsigned lanes, double rate) {
    struct segment_model model;
    build_model(lanes, &model);
    double target = pow(rate, 1.0 / segments), fits = 0, too_many = 4096;
    for (int step = 0; step < 32; step++) {
        double load = (fits + too_many) / 2;
        if (segment_rate(&model, load) <= target)
            fits = load;
        else
            too_many = load;
    }
    /* A stage counts only the keys that it calls new; the false positives come on top. */
    return fits * (1 - mean_rate(&model, segments, fits, 8));
}

double bs_expected_drops(struct bs_geometry geometry, double keys) {
    struct segment_model model;
    build_model(geometry.lanes, &model);
    return keys * mean_rate(&model, geometry.segments, keys / (double)geometry.segment_length, 128);
}

/* It takes each key of a cache line to set a bit in every lane, and sums over their number. */
double bs_bound_blocked_rate(const bitsift_info *info) {
    const unsigned lanes = info->hashes / info->lines;
    double load = (double)info->count * info->lines * BS_CACHE_LINE_BYTES / (double)info->bytes;
    if (load > 256)
        return 1;
    double rate = 0, chance_of_keys = exp(-load), stays_clear = 1;
    for (unsigned keys = 1; keys < 2 * load + 40; keys++) {
        chance_of_keys *= load / keys;
        stays_clear *= 63.0 / 64;
        rate += chance_of_keys * pow(1 - stays_clear, lanes);
    }
    return pow(rate, info->lines);
}
