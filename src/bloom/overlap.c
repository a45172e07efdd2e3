/* Whatever the size of a segment, a key lies the same fraction of the way through it, and has the
 * same bit in each lane that it uses. So where a line of one stage and a line of the other cover
 * the same stretch of that way, shared keys make more bits clear in both than chance would:
 *
 *     log(clear in both / (clear in one * clear in the other)) = keys * stretch * hit
 *
 * Here `hit` is the chance that a shared key sets a given bit of both its lines. The pairs of lines
 * are grouped by stretch * hit, their slope, and the groups are fitted by least squares. */
#include "bloom/overlap.h"

#include <math.h>

enum { GROUPS = 17, SAMPLES = 8, PAIRS_PER_SEGMENT = 1 << 15, LINE_BITS = BS_LINE_BYTES * 8 };

/* Noise that passed for overlap would add up over many merges. */
static const double least_deviations = 4;

struct group {
    double pairs, slope;
    double clear_in_a, clear_in_b, clear_in_both;
};

static void compare_lines(const uint64_t *a, const uint64_t *b, struct group *group) {
    group->pairs++;
    for (unsigned lane = 0; lane < BS_LINE_WORDS; lane++) {
        group->clear_in_a += bs_popcount(~a[lane]);
        group->clear_in_b += bs_popcount(~b[lane]);
        group->clear_in_both += bs_popcount(~(a[lane] | b[lane]));
    }
}

/* The bs_closed_lanes of a key that lies `place` of the way through a segment. */
static uint64_t closed_lanes_at(struct bs_geometry geometry, double place) {
    uint64_t eighths = (uint64_t)(place * (double)geometry.segment_lines * BS_LINE_WORDS);
    return bs_closed_lanes[geometry.lanes - 1][eighths % BS_LINE_WORDS];
}

/* Which lanes a key uses depends on its place within its line, so the stretch is sampled. */
static double hit_chance(struct bs_geometry a, struct bs_geometry b, double start, double stretch) {
    unsigned shared_lanes = 0;
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        double place = start + stretch * (sample + 0.5) / SAMPLES;
        shared_lanes +=
            BS_LINE_WORDS - bs_popcount(closed_lanes_at(a, place) | closed_lanes_at(b, place));
    }
    return (double)shared_lanes / SAMPLES / LINE_BITS;
}

/* The way is measured in units of which a line of `a` has b_lines, and a line of `b` a_lines. */
static void compare_segments(const struct bs_stage *a, const struct bs_stage *b, unsigned segment,
                             struct group *groups) {
    uint64_t a_lines = a->shape.geometry.segment_lines, b_lines = b->shape.geometry.segment_lines;
    const uint64_t *a_words = a->bits.words + segment * a_lines * BS_LINE_WORDS;
    const uint64_t *b_words = b->bits.words + segment * b_lines * BS_LINE_WORDS;
    double unit = 1 / ((double)a_lines * (double)b_lines);
    double steepest = (double)BS_LINE_WORDS / LINE_BITS / (double)bs_max(a_lines, b_lines);
    uint64_t a_line = 0, b_line = 0, start = 0;
    for (unsigned pair = 0; pair < PAIRS_PER_SEGMENT && a_line < a_lines; pair++) {
        uint64_t a_end = (a_line + 1) * b_lines, b_end = (b_line + 1) * a_lines;
        uint64_t end = bs_min(a_end, b_end);
        double stretch = (double)(end - start) * unit;
        double slope = stretch * hit_chance(a->shape.geometry, b->shape.geometry,
                                            (double)start * unit, stretch);
        struct group *group = &groups[(size_t)(slope / steepest * (GROUPS - 1))];
        group->slope += slope;
        compare_lines(a_words + a_line * BS_LINE_WORDS, b_words + b_line * BS_LINE_WORDS, group);
        a_line += a_end == end;
        b_line += b_end == end;
        start = end;
    }
}

static double fit(const struct group *groups) {
    double weighted_excess = 0, weight = 0, variance = 0;
    for (const struct group *group = groups; group < groups + GROUPS; group++) {
        if (group->clear_in_both == 0)
            continue;
        double bits = group->pairs * LINE_BITS, slope = group->slope / group->pairs;
        double clear_in_a = group->clear_in_a / bits, clear_in_b = group->clear_in_b / bits;
        double excess = log(group->clear_in_both / bits / (clear_in_a * clear_in_b));
        weighted_excess += bits * slope * excess;
        weight += bits * slope * slope;
        variance += bits * slope * slope * (1 / clear_in_a - 1) * (1 / clear_in_b - 1);
    }
    return weighted_excess > least_deviations * sqrt(variance) ? weighted_excess / weight : 0;
}

double bs_estimate_overlap(const struct bs_stage *a, const struct bs_stage *b) {
    struct bs_geometry of_a = a->shape.geometry, of_b = b->shape.geometry;
    if (of_a.salt != of_b.salt || a->shape.seed != b->shape.seed)
        return 0;
    struct group groups[GROUPS] = {0};
    for (unsigned segment = 0; segment < bs_min(of_a.segments, of_b.segments); segment++)
        compare_segments(a, b, segment, groups);
    return fmin(fit(groups), (double)bs_min(a->count, b->count));
}
