#include "bloom/measure.h"

#include "kernels/kernels.h"

#include <math.h>

/* How many of a line's 8 * 64^lanes possible probes find all their bits set. */
static uint64_t passing_probes(const uint8_t *lane_counts, unsigned lanes) {
    uint64_t passing = 0;
    for (unsigned turn = 0; turn < BS_LINE_WORDS; turn++) {
        uint64_t product = 1;
        for (unsigned i = 0; i < lanes; i++)
            product *= lane_counts[(turn + i) % BS_LINE_WORDS];
        if (lanes == BS_LINE_WORDS)
            return product * BS_LINE_WORDS;
        passing += product;
    }
    return passing;
}

static double blocked_rate(struct bs_geometry geometry, const uint64_t *a, const uint64_t *b) {
    double probes = BS_LINE_WORDS * pow(64, geometry.lanes) * (double)geometry.segment_lines;
    double rate = 1;
    for (unsigned segment = 0; segment < geometry.segments; segment++) {
        double passing = 0;
        for (uint64_t line = 0; line < geometry.segment_lines; line++) {
            uint8_t lane_counts[BS_LINE_WORDS];
            for (unsigned lane = 0; lane < BS_LINE_WORDS; lane++)
                lane_counts[lane] = (uint8_t)bs_popcount(*a++ | *b++);
            passing += (double)passing_probes(lane_counts, geometry.lanes);
        }
        rate *= passing / probes;
    }
    return rate;
}

struct bs_measurement bs_measure(const struct bs_shape *shape, const uint64_t *a,
                                 const uint64_t *b) {
    size_t lines = shape->bytes / BS_LINE_BYTES;
    uint64_t set_bits = bs_kernel()->combine(BITSIFT_OR, a, b, NULL, lines);
    for (size_t i = lines * BS_LINE_WORDS; i < shape->bytes / 8; i++)
        set_bits += bs_popcount(a[i] | b[i]);
    double bits = (double)shape->bytes * 8, fill = (double)set_bits / bits;
    unsigned bits_per_key =
        shape->hashes ? shape->hashes : shape->geometry.segments * shape->geometry.lanes;
    return (struct bs_measurement){
        .set_bits = set_bits,
        .error_rate =
            shape->hashes ? pow(fill, shape->hashes) : blocked_rate(shape->geometry, a, b),
        .keys = floor(-log1p(-fill) * bits / bits_per_key + 0.5),
    };
}
