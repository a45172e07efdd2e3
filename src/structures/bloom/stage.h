/* One stage of a Bloom filter, and the table through which its layout places keys in it. */
#ifndef BS_STAGE_H
#define BS_STAGE_H

#include "structures/row.h"

/* Leaves the stage no room, whatever it holds. A count above the capacity is how a filter shows
 * that it no longer keeps its rate. */
static inline void bs_mark_full(struct bs_stage *stage, bool is_overfilled) {
    stage->count = stage->shape.capacity + is_overfilled;
}

/* Each answers 1 for a key that had a clear bit. They fail only while the bits are not loaded. */
bitsift_status bs_stage_add(struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent);
bitsift_status bs_stage_test(struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent);

/* A stage's descriptor in a file. docs/reference/format.md specifies it. */
struct bs_stored_stage {
    uint64_t bytes, capacity, count;
    double error_rate;
    uint16_t segments, lanes, hashes, flags;
};

_Static_assert(sizeof(struct bs_stored_stage) == 40, "this struct is the bytes of the file");

enum bs_stage_flags {
    BS_STAGE_32_BIT_INDEXES = 1,
    BS_STAGE_OF_0_2 = 2,
    BS_STAGE_OTHER_SEED = 4,
    BS_STAGE_IMPORTED = 8,
    BS_STAGE_OF_PRESENT_PLACEMENT = 16,
};

/* All that differs between the kinds of stage. A filter's layout plans its stages and reads their
 * descriptors, and may give a stage another layout for the rest. */
struct bs_layout {
    const struct bs_layout *of_later_stages; /* NULL if that is this one */
    unsigned screening_probes; /* how many of a key's probes rule out most absent keys */

    /* For a loaded stage. Each answers 1 for a key that had a clear bit, and returns how many did.
     * The test makes only each key's probes from `first` up to `last`. */
    size_t (*add)(const struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent);
    size_t (*test)(const struct bs_stage *stage, struct bs_bundle *bundle, unsigned first,
                   unsigned last, uint8_t *absent);

    unsigned (*bits_per_key)(const struct bs_shape *shape);
    void (*list_bits)(const struct bs_shape *shape, bitsift_hash hash, uint64_t *indexes);
    /* Tells the stage's region which pages the new keys have changed. */
    void (*note_changes)(struct bs_stage *stage, const bitsift_hash *hashes, size_t count,
                         const uint8_t *is_new);
    /* The error rate of the bits a | b, of which the share `fill` is set. If it reads them, it
     * takes only one page in every `stride`. */
    double (*measure_rate)(const struct bs_shape *shape, const uint64_t *a, const uint64_t *b,
                           double fill, uint64_t stride);

    /* Also fills in the capacity, the rate and the seed where the options leave them open. */
    bitsift_status (*plan_first_stage)(bitsift_options *options, struct bs_shape *shape);
    bs_stage_planner *plan_next_stage;
    /* How many distinct keys an empty stage is expected to call "seen" while it fills up. */
    double (*expected_drops)(const struct bs_shape *shape);

    /* For the fields from `segments` on. The reader says whether they make sense. */
    void (*write_descriptor)(const struct bs_shape *shape, const bitsift_options *options,
                             struct bs_stored_stage *stored);
    bool (*read_descriptor)(const struct bs_stored_stage *stored, const bitsift_options *options,
                            struct bs_shape *shape);
};

#endif
