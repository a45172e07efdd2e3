/* The filter with a window: fingerprints that expire. kernels/window_line.h tells how a stage holds
 * them.
 *
 * Its clock counts milliseconds or new keys, and never goes back. A generation is a quarter of the
 * window on that clock. Each stage counts its entries by their lives, so a new generation only
 * shifts some counts, and the filter always knows its room.
 *
 * A new key goes into the first stage that has room. So later stages take keys only in a burst.
 * Once that is over they run empty, and are dropped from the end. The stages share the rate as
 * growth.h describes, and one that is dropped gives its share back.
 *
 * With BITSIFT_REFRESH, a key that keeps coming would hold on to its stage for ever. So a repeat
 * moves to an earlier stage if one has room. Its old entry is left to expire, as another key may
 * share it.
 *
 * The other design is a plain filter for each generation. It takes a little less memory, but each
 * key must then visit all five, which took about 2.5 times as long. */
#ifndef BS_WINDOW_H
#define BS_WINDOW_H

#include "structures/fingerprints.h"

#include <stdatomic.h>

struct bs_window {
    struct bs_row row;
    uint64_t clock;        /* the new keys so far, or the time at which the generation began */
    _Atomic uint64_t time; /* as last told, or BS_NO_TIME */
};

/* ---- sizing.c ---- */

extern const struct bs_slot_layout bs_window_layout;

double bs_window_rate(const struct bs_shape *shape, uint64_t entries);
/* Also fills in the capacity, the rate and the seed where the options leave them open. */
bitsift_status bs_plan_first_window_stage(bitsift_options *options, struct bs_shape *shape);
bs_stage_planner bs_plan_next_window_stage;

/* ---- clock.c ---- */

/* What the clock would show if keys expired now. */
uint64_t bs_present_clock(const struct bs_window *window);
uint32_t bs_stamp_at(const struct bs_window *window, uint64_t clock);
/* Sums those of a census's counts that are still alive at a later clock. */
uint64_t bs_count_alive(const struct bs_window *window, const uint64_t counts[BS_FULL_LIFE],
                        uint64_t clock);
/* The clock at which a key that has this life at `clock` is forgotten. */
uint64_t bs_end_of_life(const struct bs_window *window, uint64_t clock, unsigned life);
/* How many new keys can come before one begins a generation. */
uint64_t bs_keys_left_in_generation(const struct bs_window *window);

/* Moves the clock on, and ages the censuses. */
void bs_advance_clock(struct bs_window *window, uint64_t clock);
void bs_drop_empty_stages(struct bs_window *window);

void bs_window_tell_time(void *contents, uint64_t milliseconds);
bitsift_status bs_window_expire(void *contents);
uint64_t bs_window_clock(const void *contents);
uint64_t bs_window_expiry_from(const void *contents, uint64_t clock);

/* ---- visit.c: keys' visits to stages ---- */

/* Turns a bundle's worth of hashes into keys, and reads from the file all that those need. */
bitsift_status bs_window_prepare(const struct bs_window *window, const bitsift_hash *hashes,
                                 size_t count, struct bs_window_key *keys);

/* Takes a sweep that lacks only its words and geometry. It notes the pages that change, but counts
 * nothing. Returns how many keys it has settled. */
size_t bs_visit_window_stage(const struct bs_window *window, size_t stage,
                             struct bs_window_sweep sweep);

/* For each key, the first stage that has it, and its life there. That is 0 if none has it. */
struct bs_holders {
    uint8_t stages[BS_BUNDLE_KEYS], lives[BS_BUNDLE_KEYS];
};

void bs_find_window_holders(const struct bs_window *window, uint64_t clock, size_t skipped,
                            const struct bs_window_key *keys, size_t count,
                            struct bs_holders *holders);

bitsift_status bs_window_test(const void *contents, struct bs_bundle *bundle, uint8_t *found);
bitsift_status bs_window_find_expiries(const void *contents, struct bs_bundle *bundle,
                                       uint64_t *expiries);

/* ---- The other files ---- */

bitsift_status bs_window_add(void *contents, struct bs_bundle *bundle, uint8_t *is_new,
                             size_t *done);
bitsift_status bs_window_add_as_new(void *contents, bitsift_hash hash);
bitsift_status bs_window_add_as_repeat(void *contents, bitsift_hash hash);
uint64_t bs_window_room(const void *contents, uint64_t wanted);

extern const struct bs_descriptor_calls bs_window_descriptors;

#endif
