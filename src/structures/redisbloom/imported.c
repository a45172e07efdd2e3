/* An imported stage: its real error rate, and its descriptor. Its bits are scattered. */
#include "structures/redisbloom/redisbloom.h"

#include "structures/bloom/scattered.h"

static double measure_rate(const struct bs_shape *shape, const uint64_t *a, const uint64_t *b,
                           double fill) {
    (void)a;
    (void)b;
    return bs_scattered_rate(shape, fill);
}

static void write_descriptor(const struct bs_shape *shape, const bitsift_options *options,
                             struct bs_stored_stage *stored) {
    (void)options;
    stored->hashes = (uint16_t)shape->probes;
    stored->flags = BS_STAGE_IMPORTED;
}

static bool read_descriptor(const struct bs_stored_stage *stored, const bitsift_options *options,
                            struct bs_shape *shape) {
    (void)options;
    shape->probes = stored->hashes;
    shape->is_imported = true;
    return !stored->segments && !stored->lanes && stored->flags == BS_STAGE_IMPORTED &&
           stored->hashes >= 1 && stored->hashes <= BITSIFT_MAX_HASHES;
}

const struct bs_layout bs_imported_layout = {
    .screening_probes = 2,
    .test = bs_scattered_test,
    .bits_per_key = bs_scattered_bits_per_key,
    .list_bits = bs_scattered_list_bits,
    .measure_rate = measure_rate,
    .write_descriptor = write_descriptor,
    .read_descriptor = read_descriptor,
};
