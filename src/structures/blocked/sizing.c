/* More segments make a stage smaller, but each costs every key a cache miss. So a stage takes the
 * fewest segments that keep it near the textbook size. */
#include "structures/blocked/sizing.h"

#include "structures/blocked/blocked.h"
#include "structures/blocked/model.h"

#include <math.h>

/* A smaller stage gets the geometry of one of this capacity, so that its padding does not count. */
enum { LARGE_CAPACITY = 100000 };

/* No large filter takes more than this over the textbook size. */
static const double size_tolerance = 1.11;
/* A further cache miss for each key has to save at least 2% of the memory. */
static const double worthwhile_saving = 0.98;
/* The size is judged against the filter's whole rate, of which a large first stage has
 * this much. */
static const double least_first_share = 0.985;

/* The model gives the mean over all sets of keys. One filter strays from it by about the square
 * root of its size, so that much is added to keep each filter within its rate. */
static double padded_bytes(double keys, double load, unsigned segments) {
    double length = keys / load;
    return ceil(length + sqrt(length / segments) + 0.5) * segments * BS_CACHE_LINE_BYTES;
}

/* Tries the few numbers of lanes that are near the ideal. */
static double best_load(unsigned segments, double rate, unsigned *best_lanes) {
    double ideal_lanes = -log2(rate) / segments, best = 0;
    unsigned most = (unsigned)fmin(ceil(ideal_lanes), BS_LANES);
    unsigned least = most > 2 ? most - 2 : 1;
    for (unsigned lanes = least; lanes <= most; lanes++) {
        double load = bs_most_load(segments, lanes, rate);
        if (load > best) {
            best = load;
            *best_lanes = lanes;
        }
    }
    return best;
}

static bool model_can_tell(double rate, unsigned segments) {
    return pow(rate, 1.0 / segments) >= BS_MIN_SEGMENT_RATE;
}

uint64_t bs_capacity_at(const struct bs_shape *shape, double rate) {
    struct bs_geometry geometry = shape->geometry;
    rate = fmin(rate, 0.5);
    if (!model_can_tell(rate, geometry.segments))
        return 0;
    double length = (double)geometry.segment_length;
    double unpadded = fmax(length - sqrt(length / geometry.segments) - 0.5, 0);
    return (uint64_t)(unpadded * bs_most_load(geometry.segments, geometry.lanes, rate));
}

bool bs_size_blocked_stage(uint64_t capacity, double rate, uint64_t max_bytes,
                           struct bs_shape *shape) {
    rate = fmin(rate, 0.5); /* beyond that, a smaller filter saves next to nothing */
    double keys = (double)capacity, large = fmax(keys, LARGE_CAPACITY);
    double tolerated = size_tolerance * bs_textbook_bits(large, rate / least_first_share) / 8;
    double bytes = INFINITY;
    double density = 0; /* keys for each cache line of the whole stage */
    struct bs_geometry geometry = {0};
    for (unsigned segments = 1; segments <= BS_MAX_SEGMENTS; segments++) {
        if (!model_can_tell(rate, segments))
            continue;
        unsigned lanes = 0;
        double load = best_load(segments, rate, &lanes);
        if (density > worthwhile_saving * load / segments)
            break;
        density = load / segments;
        geometry = (struct bs_geometry){.segments = segments, .lanes = lanes};
        bytes = padded_bytes(keys, load, segments);
        if (bytes <= (double)max_bytes && padded_bytes(large, load, segments) <= tolerated)
            break;
    }
    if (!geometry.segments || bytes > (double)max_bytes)
        return false;
    geometry.segment_length = (uint64_t)bytes / BS_CACHE_LINE_BYTES / geometry.segments;
    *shape = (struct bs_shape){.layout = &bs_blocked_layout,
                               .bytes = (uint64_t)bytes,
                               .probes = geometry.segments,
                               .geometry = geometry,
                               .capacity = capacity,
                               .error_rate = rate};
    return true;
}
