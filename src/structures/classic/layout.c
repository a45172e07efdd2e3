/* A classic stage: its measured rate, its descriptor and what follows it. Its bits are scattered.
 */
#include "structures/classic/classic.h"

#include "structures/blocked/blocked.h"
#include "structures/blocked/budget.h"
#include "structures/bloom/scattered.h"
#include "structures/options.h"

#include <math.h>

static double measure_rate(const struct bs_shape *shape, const uint64_t *a, const uint64_t *b,
                           double fill, uint64_t stride) {
    (void)a, (void)b, (void)stride;
    return bs_correct_classic_rate(shape, fill, pow(fill, shape->probes));
}

static void write_descriptor(const struct bs_shape *shape, const bitsift_options *options,
                             struct bs_stored_stage *stored) {
    (void)options;
    stored->hashes = (uint16_t)shape->probes;
    stored->flags = shape->has_32_bit_indexes ? BS_STAGE_32_BIT_INDEXES : 0;
}

static bool read_descriptor(const struct bs_stored_stage *stored, const bitsift_options *options,
                            struct bs_shape *shape) {
    (void)options;
    if (stored->bytes % 8)
        return false;
    if (stored->segments || stored->lanes || stored->flags & ~BS_STAGE_32_BIT_INDEXES)
        return false;
    shape->probes = stored->hashes;
    shape->has_32_bit_indexes = stored->flags & BS_STAGE_32_BIT_INDEXES;
    return stored->hashes >= 1 && stored->hashes <= BITSIFT_MAX_HASHES;
}

/* Guava has spent the whole rate on its own stage, so the later ones share a hundredth on top. A
 * user who asks to overfill keeps the one stage, which Guava can read again. */
static bitsift_status plan_next_stage(const bitsift_options *options, const struct bs_total *total,
                                      struct bs_shape *next) {
    if (total->stages == 1 && options->flags & BITSIFT_OVERFILL)
        return BITSIFT_ERROR_FULL;
    bitsift_options planning = *options;
    planning.flags |= BS_KEEP_SEED;
    planning.error_rate *= 1.01;
    return bs_plan_next_stage(&planning, total, next);
}

const struct bs_layout bs_classic_layout = {
    .of_later_stages = &bs_blocked_layout,
    .screening_probes = 2,
    .add = bs_scattered_add,
    .test = bs_scattered_test,
    .bits_per_key = bs_scattered_bits_per_key,
    .list_bits = bs_scattered_list_bits,
    .note_changes = bs_scattered_note_changes,
    .measure_rate = measure_rate,
    .plan_first_stage = bs_plan_classic,
    .plan_next_stage = plan_next_stage,
    .expected_drops = bs_classic_drops,
    .write_descriptor = write_descriptor,
    .read_descriptor = read_descriptor,
};
