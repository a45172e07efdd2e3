/* What a table and a filter with a window share. Both keep fingerprints in the slots of cache
 * lines, and a fingerprint never leaves its page.
 *
 * Neither changes its seed, as all its stages must share one hash. So with the fast hash it keeps a
 * part of its rate for the floor that growth.h describes, and grows no further than that covers. */
#ifndef BS_FINGERPRINTS_H
#define BS_FINGERPRINTS_H

#include "structures/row.h"
#include "structures/solve.h"

/* Refuses BITSIFT_OVERFILL. */
bitsift_refusal bs_settle_fingerprint_options(bitsift_options *options);

/* ---- Lines ---- */

/* Eviction can fill this share of a page's slots. */
#define BS_FILLABLE_SHARE 0.985

/* Pages get unequal numbers of keys. With this many lines, a page can take so many standard
 * deviations above their mean. */
double bs_lines_for_uneven_pages(double keys, unsigned slots, double deviations);

/* How a structure's fingerprints fill the slots. */
struct bs_slot_layout {
    unsigned least_slots, most_slots;
    struct bs_slot_geometry (*geometry_of)(uint64_t lines, unsigned slots);
    /* The lines that have both room for the keys and fingerprints long enough for the rate. */
    double (*lines_for)(double keys, double rate, double load, unsigned slots);
    /* The rate of a stage that holds so many fingerprints. */
    double (*rate_of)(const struct bs_shape *shape, uint64_t count);
};

/* What a new stage is to hold to. It fills at most the share `load` of its slots. */
struct bs_stage_demands {
    double rate, load;
    uint64_t max_bytes;
};

/* Shapes the smallest stage that meets the demands, and says whether there is one. */
bool bs_size_slotted_stage(const struct bs_slot_layout *layout, uint64_t capacity,
                           struct bs_stage_demands demands, struct bs_shape *shape);

/* Shapes a stage from a file, and says whether its size is allowed. */
bool bs_read_slotted_shape(const struct bs_slot_layout *layout, uint64_t bytes, uint64_t slots,
                           uint64_t capacity, struct bs_shape *shape);

/* How many distinct keys an empty stage is expected to call "seen". Its rate rises in a straight
 * line as it fills. */
static inline double bs_slotted_drops(const struct bs_shape *shape) {
    return shape->error_rate * (double)shape->capacity / 2;
}

/* ---- The budget ---- */

/* What is left of the rate for the first stage of a new filter. */
double bs_first_stage_rate(const bitsift_options *options, uint64_t capacity, double rate);
/* As bs_solve_size, and also fills in the seed. */
bitsift_status bs_plan_first_slotted_stage(bs_stage_sizer *fits, bitsift_options *options,
                                           struct bs_shape *shape);

/* What the stages so far and the floor leave of the rate. */
double bs_slotted_spare_rate(const bitsift_options *options, const struct bs_total *so_far);
/* As a bs_stage_planner. The limit on bytes is for all stages together. */
bitsift_status bs_plan_next_slotted_stage(const struct bs_slot_layout *layout,
                                          const bitsift_options *options,
                                          const struct bs_total *so_far,
                                          struct bs_stage_demands demands, struct bs_shape *next);
bool bs_slotted_stages_keep_rate(const bitsift_options *options, const struct bs_total *total);

#endif
