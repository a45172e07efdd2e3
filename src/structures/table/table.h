/* The table: a filter of fingerprints, in which a key costs one cache line and can be removed.
 *
 * kernels/table_line.h tells how a stage holds an exact set of fingerprints. A stage with
 * fingerprints of t bits is wrong about a new key with the chance count / 2^t. A full table grows
 * by a stage with longer fingerprints, as growth.h describes.
 *
 * Removal needs to know how many adds a fingerprint stands for, whether of one key or of several
 * that share it. These are its copies. A stage keeps the first, and the annex counts the others.
 * So one key that is added many times takes no more room than one that is added twice.
 *
 * All stages cut their fingerprints from one mixed hash, so a short one is the start of a long one.
 * That makes removal safe across stages. It takes a copy of the longest fingerprint that matches.
 * If that copy was another key's, then the other key also matches this one's own, which stays. */
#ifndef BS_TABLE_H
#define BS_TABLE_H

#include "structures/fingerprints.h"
#include "structures/table/annex.h"

/* The annex is the first region. */
enum { BS_FIRST_TABLE_STAGE = 1, BS_MAX_TABLE_STAGES = BS_MAX_REGIONS - 1 };

struct bs_table {
    struct bs_row row;
    size_t open_stage; /* the one that takes new fingerprints; see bs_table_choose_open_stage */
    struct bs_annex annex;
    uint64_t repeats; /* copies beyond the first of each fingerprint */
};

static inline struct bs_stage *bs_open_stage(const struct bs_table *table) {
    return &table->row.stages[table->open_stage];
}

static inline struct bs_annex_key bs_annex_key_for(const struct bs_table *table, size_t stage,
                                                   bitsift_hash mixed) {
    return (struct bs_annex_key){bs_fingerprint(&table->row.stages[stage].shape.slotted, mixed),
                                 stage};
}

/* A mixed hash that has this fingerprint. */
static inline bitsift_hash bs_mixed_hash_of(const struct bs_slot_geometry *geometry,
                                            bs_uint128 fingerprint) {
    bs_uint128 mixed = fingerprint << (128 - geometry->fingerprint_bits);
    return (bitsift_hash){.low = (uint64_t)mixed, .high = (uint64_t)(mixed >> 64)};
}

/* Settles an answer of BS_ASK_ANNEX. */
static inline bool bs_is_spilled(const struct bs_table *table, size_t stage, bitsift_hash mixed) {
    return table->row.stages[stage].has_spilled &&
           bs_annex_copies(&table->annex, bs_annex_key_for(table, stage, mixed));
}

/* ---- table.c: a table's life ---- */

bitsift_status bs_table_create(bitsift_options *options, void **contents);
bitsift_status bs_table_create_blank(const bitsift_options *options, void **contents);
bitsift_status bs_table_copy(const void *original, const bitsift_options *options, void **contents);
bitsift_status bs_table_clear(void *contents);
void bs_table_release(void *contents);
struct bs_region *bs_table_region(const void *contents, size_t index);

/* Gives `table` the contents of `successor`, and releases that and its own. */
void bs_table_replace(struct bs_table *table, struct bs_table *successor);
/* Opens the newest stage that has room, or the newest of all. So what removals have freed is used
 * before the table grows. */
void bs_table_choose_open_stage(struct bs_table *table);
struct bs_total bs_table_total(const struct bs_table *table);

/* ---- sizing.c ---- */

extern const struct bs_slot_layout bs_table_layout;

double bs_table_rate(const struct bs_shape *shape, uint64_t count);
/* Also fills in the capacity, the rate and the seed where the options leave them open. */
bitsift_status bs_plan_first_table_stage(bitsift_options *options, struct bs_shape *shape);
bs_stage_planner bs_plan_next_table_stage;

/* ---- visit.c: keys' visits to stages ---- */

/* Keys on their way through a table. The first visit to a stage mixes them, if need be. */
struct bs_table_keys {
    struct bs_keys given; /* only its count matters once they are mixed */
    bool is_mixed;
    bitsift_hash *mixed;
};

static inline struct bs_table_keys bs_mixed_keys(bitsift_hash *mixed, size_t count) {
    return (struct bs_table_keys){.given.count = count, .is_mixed = true, .mixed = mixed};
}

void bs_table_mix(const struct bs_table *table, struct bs_table_keys *keys);

/* Reads from the file all that these keys need, so that no visit can fail. */
bitsift_status bs_table_fetch(const struct bs_table *table, struct bs_table_keys *keys,
                              bool needs_annex);

/* The page of the stage that holds this key's lines. */
static inline uint64_t bs_page_for(const struct bs_stage *stage, bitsift_hash mixed) {
    return bs_home_line(&stage->shape.slotted, mixed) / BS_PAGE_CACHE_LINES;
}

/* For a loaded stage. */
static inline enum bs_table_answer
bs_find_in_stage(const struct bs_table *table, const struct bs_stage *stage, bitsift_hash mixed) {
    uint64_t *page = stage->bits.words + bs_page_for(stage, mixed) * BS_PAGE_WORDS;
    return table->row.kernel->find_in_page(&stage->shape.slotted, page, mixed);
}

void bs_note_table_change(struct bs_stage *stage, bitsift_hash mixed);

/* Whether so many keys need their second line that it pays to prefetch those. */
static inline bool bs_is_crowded(const struct bs_stage *stage) {
    return stage->count > stage->shape.slotted.lines * stage->shape.slotted.slots / 5 * 3;
}

/* Gives a bs_table_answer for each key. It counts nothing, and leaves the annex alone. */
void bs_visit_stage(const struct bs_table *table, size_t stage, struct bs_table_keys *keys,
                    bool add, uint8_t *answers);

/* Beside a bs_table_answer: this plus the number of a stage that has the key. */
enum { BS_HELD_BY = BS_ASK_ANNEX + 1 };

/* Asks every stage but `skipped` about a bundle's worth of keys. Gives BS_HELD_BY or BS_ABSENT. */
void bs_find_holders(const struct bs_table *table, size_t skipped, struct bs_table_keys *keys,
                     uint8_t *answers);

bitsift_status bs_table_test(const void *contents, struct bs_bundle *bundle, uint8_t *found);

/* ---- add.c ---- */

bitsift_status bs_table_add(void *contents, struct bs_bundle *bundle, uint8_t *is_new,
                            size_t *done);

/* Follows the keys' visit to the open stage, or to their holders. It counts them, and makes each
 * answer say whether the key was new. A failure leaves only the first `*done` keys added. */
bitsift_status bs_table_account(struct bs_table *table, const bitsift_hash *mixed, size_t count,
                                bool only_new, uint8_t *answers, size_t *done);

/* Adds copies of a fingerprint to one stage, which must have room. A failure may add some. */
bitsift_status bs_table_put(struct bs_table *table, size_t stage, bitsift_hash mixed,
                            uint64_t copies);

/* ---- remove.c ---- */

bitsift_status bs_table_remove(void *contents, struct bs_bundle *bundle, uint8_t *was_there,
                               size_t *done);
bitsift_status bs_table_count_copies(const void *contents, bitsift_hash hash, uint64_t *copies);

/* Takes a fingerprint out of the stage's lines, and says whether it was there. Counts nothing. */
bool bs_take_from_stage(struct bs_stage *stage, bitsift_hash mixed);

/* ---- The other files ---- */

bitsift_status bs_table_merge(void *contents, const void *other);
const char *bs_table_merge_obstacle(const void *contents, const void *other);

extern const struct bs_plain_calls bs_table_plain_calls;
extern const struct bs_descriptor_calls bs_table_descriptors;

#endif
