/* A blocked stage: keys in and out through the kernels, its measured rate, and its descriptor. */
#include "structures/blocked/blocked.h"

#include "structures/blocked/budget.h"
#include "structures/blocked/model.h"
#include "structures/blocked/sweep.h"

#include <math.h>

/* ---- Keys ---- */

static size_t add(const struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent) {
    return bs_sweep_stage(stage, bundle, 0, stage->shape.probes, true, absent);
}

static size_t test(const struct bs_stage *stage, struct bs_bundle *bundle, unsigned first,
                   unsigned last, uint8_t *absent) {
    return bs_sweep_stage(stage, bundle, first, last, false, absent);
}

static unsigned bits_per_key(const struct bs_shape *shape) {
    return shape->geometry.segments * shape->geometry.lanes;
}

/* It counts cache lines from the start of the stage. */
static struct bs_place place_in_stage(const struct bs_shape *shape, unsigned segment,
                                      bitsift_hash hash) {
    struct bs_place place = bs_place_in(&shape->geometry, hash, segment);
    place.cache_line += segment * shape->geometry.segment_length;
    return place;
}

static void list_bits(const struct bs_shape *shape, bitsift_hash hash, uint64_t *indexes) {
    for (unsigned segment = 0; segment < shape->geometry.segments; segment++) {
        struct bs_place place = place_in_stage(shape, segment, hash);
        for (unsigned lane = 0; lane < BS_LANES; lane++) {
            uint64_t mask = bs_lane_mask(place.positions, lane);
            if (mask)
                *indexes++ = (place.cache_line * BS_LANES + lane) * 64 + bs_lowest_bit(mask);
        }
    }
}

static void note_changes(struct bs_stage *stage, const bitsift_hash *hashes, size_t count,
                         const uint8_t *is_new) {
    for (size_t key = 0; key < count; key++) {
        if (!is_new[key])
            continue;
        for (unsigned segment = 0; segment < stage->shape.geometry.segments; segment++) {
            struct bs_place place = place_in_stage(&stage->shape, segment, hashes[key]);
            bs_dense_note_change(&stage->bits, place.cache_line * BS_LANES);
        }
    }
}

/* ---- Rates ---- */

/* A key has 8 * 64^lanes ways to lie in a cache line. This counts those that find all their bits
 * set, from the number of set bits in each lane. */
static uint64_t passing_ways(const uint8_t *lane_counts, unsigned lanes) {
    uint64_t passing = 0;
    for (unsigned turn = 0; turn < BS_LANES; turn++) {
        uint64_t product = 1;
        for (unsigned i = 0; i < lanes; i++)
            product *= lane_counts[(turn + i) % BS_LANES];
        if (lanes == BS_LANES)
            return product * BS_LANES; /* every turn has the same lanes */
        passing += product;
    }
    return passing;
}

static double measure_rate(const struct bs_shape *shape, const uint64_t *a, const uint64_t *b,
                           double fill, uint64_t stride) {
    (void)fill; /* it is not enough, as some cache lines hold more keys than others */
    struct bs_geometry geometry = shape->geometry;
    double rate = 1;
    for (unsigned segment = 0; segment < geometry.segments; segment++) {
        double passing = 0;
        uint64_t lines = 0;
        for (uint64_t i = 0; i < geometry.segment_length; lines++) {
            uint64_t word = (segment * geometry.segment_length + i) * BS_LANES;
            uint8_t lane_counts[BS_LANES];
            for (unsigned lane = 0; lane < BS_LANES; lane++)
                lane_counts[lane] = (uint8_t)bs_popcount(a[word + lane] | b[word + lane]);
            passing += (double)passing_ways(lane_counts, geometry.lanes);
            if (++i % BS_PAGE_CACHE_LINES == 0)
                i += (stride - 1) * BS_PAGE_CACHE_LINES;
        }
        rate *= passing / (BS_LANES * pow(64, geometry.lanes) * (double)lines);
    }
    return rate;
}

static double expected_drops(const struct bs_shape *shape) {
    return bs_expected_drops(shape->geometry, (double)shape->capacity);
}

/* ---- Descriptors ---- */

static const uint16_t placement_flags[] = {
    [BS_PLACEMENT_OF_0_1] = 0,
    [BS_PLACEMENT_OF_0_2] = BS_STAGE_OF_0_2,
    [BS_PRESENT_PLACEMENT] = BS_STAGE_OF_PRESENT_PLACEMENT,
};

static void write_descriptor(const struct bs_shape *shape, const bitsift_options *options,
                             struct bs_stored_stage *stored) {
    stored->segments = (uint16_t)shape->geometry.segments;
    stored->lanes = (uint16_t)shape->geometry.lanes;
    stored->flags |= placement_flags[shape->geometry.placement];
    if (shape->seed != options->seed)
        stored->flags |= BS_STAGE_OTHER_SEED;
}

static bool read_descriptor(const struct bs_stored_stage *stored, const bitsift_options *options,
                            struct bs_shape *shape) {
    enum { PLACEMENTS = sizeof placement_flags / sizeof *placement_flags };
    unsigned placement = 0;
    while (placement < PLACEMENTS &&
           placement_flags[placement] != (stored->flags & ~BS_STAGE_OTHER_SEED))
        placement++;
    if (stored->hashes || placement == PLACEMENTS)
        return false;
    if (stored->segments < 1 || stored->segments > BS_MAX_SEGMENTS)
        return false;
    if (stored->lanes < 1 || stored->lanes > BS_LANES)
        return false;
    if (stored->bytes % ((uint64_t)stored->segments * BS_CACHE_LINE_BYTES))
        return false;
    if (stored->flags & BS_STAGE_OTHER_SEED) {
        if (!bs_may_mix_seeds(options))
            return false;
        shape->seed = bs_other_seed(options->seed);
    }
    shape->probes = stored->segments;
    shape->geometry = (struct bs_geometry){
        .segment_length = stored->bytes / stored->segments / BS_CACHE_LINE_BYTES,
        .segments = stored->segments,
        .lanes = stored->lanes,
        .placement = (enum bs_placement)placement,
        .salt = bs_salt_of(shape->seed),
    };
    return true;
}

const struct bs_layout bs_blocked_layout = {
    .screening_probes = 1,
    .add = add,
    .test = test,
    .bits_per_key = bits_per_key,
    .list_bits = list_bits,
    .note_changes = note_changes,
    .measure_rate = measure_rate,
    .plan_first_stage = bs_plan_first_stage,
    .plan_next_stage = bs_plan_next_stage,
    .expected_drops = expected_drops,
    .write_descriptor = write_descriptor,
    .read_descriptor = read_descriptor,
};
