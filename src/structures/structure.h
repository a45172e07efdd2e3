/* What a set needs of the structure that holds its keys.
 *
 * A structure is one table of functions, struct bs_structure, and has a folder of its own here. The
 * rest of the library calls through that table, and never asks which structure it has. The set
 * around it does all that is the same for every structure: locking, putting keys in their normal
 * form, the allowlist, and files. So a structure's functions take no lock and make no system call.
 *
 * `contents` is the structure's own state, which only it looks into. Keys come in bundles, so that
 * a call through the table is shared by hundreds of them.
 *
 * A structure keeps its bits in regions, such as those of pages/dense.h, or else packs them when it
 * is saved. A filter that is made of stages builds on row.h. */
#ifndef BS_STRUCTURE_H
#define BS_STRUCTURE_H

#include "bitsift_front_ends.h"
#include "kernels/kernels.h"
#include "pages/packed.h"

/* ---- Keys ---- */

/* The most keys in a bundle. Working arrays of this size fit the stack and the
 * first-level cache. */
enum { BS_BUNDLE_KEYS = 512 };

/* Some keys of a batch, on their way into a structure. They are hashes, unless the structure has
 * `uses_kernel_hash`. Then they may still be bytes or integers, which a kernel hashes while it
 * waits for memory. Whoever hashes them does so into `hashes`, and points `keys` there. */
struct bs_bundle {
    const struct bs_kernel *kernel;
    uint64_t seed;
    struct bs_keys keys;
    bitsift_hash *hashes;
    const bitsift_hash *other_hashes; /* by bs_other_seed, or NULL; see `has_two_seeds` */
    bool only_new; /* an add counts no further copy of a key; see BITSIFT_COUNTS_COPIES */
};

static inline void bs_bundle_note_hashed(struct bs_bundle *bundle) {
    bundle->keys = (struct bs_keys){BS_HASH_ITEMS, bundle->hashes, bundle->keys.count};
}

/* The keys' hashes, which are made now if need be. */
static inline const bitsift_hash *bs_bundle_hashes(struct bs_bundle *bundle) {
    if (bundle->keys.type != BS_HASH_ITEMS) {
        bundle->kernel->hash_keys(bundle->keys, bundle->seed, bundle->hashes);
        bs_bundle_note_hashed(bundle);
    }
    return bundle->keys.items;
}

/* The only two seeds that one set can mix are 0 and BITSIFT_AUTO_SEED. */
static inline uint64_t bs_other_seed(uint64_t seed) {
    return seed ? 0 : BITSIFT_AUTO_SEED;
}

/* ---- Faster ways in, for a structure that has `uses_kernel_hash` ----
 *
 * The set uses them only while it is plain: loaded, with one seed, no lock and no allowlist. */

enum { BS_MAX_ROUNDS = 16 };

struct bs_dense;

/* A batch of hashes in a relay. set/relay.c explains rounds and parts. */
struct bs_relayed {
    bitsift_hash *hashes; /* the structure may overwrite them */
    size_t count;
    bool only_new;
    uint8_t *answers;              /* all zeros at the start; those of each round are ORed in */
    const struct bs_dense *memory; /* that takes the new keys */
    unsigned rounds, round;
    bool is_crowded; /* the structure's note to itself, as it may not read counts in a round */
};

/* These two share so many units of memory, numbered from 0, among some parts. */
static inline uint64_t bs_part_scale(unsigned part_count, uint64_t units) {
    return ((uint64_t)part_count << 56) / units;
}

BS_INLINE uint8_t bs_part_of(uint64_t unit, uint64_t scale) {
    return (uint8_t)(unit * scale >> 56);
}

struct bs_plain_calls {
    /* Optional. With a shortcut, a public call for one key is a single jump into a kernel. This
     * fills in its stage and returns its calls, or else NULL. It holds until the set is next
     * changed in any other way than through it. */
    const struct bs_one_key_calls *(*open_shortcut)(void *contents, struct bs_lone_stage *stage);
    /* One key, where there is no shortcut. The add gives BITSIFT_ERROR_UNSUPPORTED, and changes
     * nothing, if the key has to come in a bundle. */
    bitsift_status (*add_hash)(void *contents, bitsift_hash hash);
    bitsift_status (*has_hash)(const void *contents, bitsift_hash hash);

    /* A relay calls these in this order. The first and the last run under one lock, and see the
     * batches in order. The others run on several batches at once. */

    /* Fills in `memory` and `rounds`. Returns how many new keys can be taken without growth, or 0
     * if the batch has to go alone. */
    uint64_t (*begin_batch)(const void *contents, struct bs_relayed *batch);
    /* Asks the stages that take no keys. It returns false if there are none, and otherwise says of
     * each key whether they have settled it. */
    bool (*screen)(const void *contents, struct bs_relayed *batch, uint8_t *is_settled);
    /* Gives each key's part in this round. No two parts may write to the same memory. */
    void (*route)(const void *contents, const struct bs_relayed *batch, unsigned part_count,
                  uint8_t *parts);
    void (*add_to_part)(const void *contents, const struct bs_relayed *batch, bitsift_hash *hashes,
                        size_t count, uint8_t *answers);
    /* Counts the keys, and leaves each answer 0 or 1. A failure is the end of the set. */
    bitsift_status (*end_batch)(void *contents, struct bs_relayed *batch);
};

/* ---- What a file keeps of a structure, beside its options and its pages ---- */

enum { BS_MAX_REGIONS = 64, BS_SUMMARY_BYTES = 16 };

/* Far above any real count, and low enough that sums over all regions cannot overflow. */
#define BS_MAX_COUNT (INT64_C(1) << 56)

/* One descriptor for each region, and a summary of the whole. Their meaning is the structure's. */
struct bs_descriptors {
    size_t count;
    void *items;
    void *summary;
};

/* What a file's descriptors would make of the contents. */
struct bs_extent {
    uint64_t region_bytes[BS_MAX_REGIONS];
    uint64_t memory;
};

struct bs_descriptor_calls {
    size_t descriptor_bytes; /* a multiple of 8 */
    /* The caller gives zeroed room for all of it, and has set `count` to the number of regions. */
    void (*write)(const void *contents, struct bs_descriptors *descriptors);
    /* Says whether descriptors from a file make sense, with the options and with the regions that
     * the contents have so far. They are untrusted, and nothing is allocated before this. */
    bool (*check)(const void *contents, const struct bs_descriptors *descriptors,
                  struct bs_extent *extent);
    /* Takes checked descriptors, and makes the regions that are new. Unless `storage` is NULL, they
     * may leave their pages there. */
    bitsift_status (*apply)(void *contents, const struct bs_descriptors *descriptors,
                            struct bs_storage *storage);
    /* Optional. Says whether the descriptors' counts are those of the loaded pages. It reads them
     * all, so it is not for a file whose pages come on demand. */
    bool (*counts_agree)(const void *contents);
};

/* ---- A structure that has no regions, and packs its contents for a file ---- */

/* What one section has of it. */
struct bs_packed_part {
    struct bs_unpacker *unpacker;
    /* Format version 2 stored a bitmap as plain pages. A part is then one run of those. */
    bool is_plain_bits;
    uint64_t first_page;
    bool only_checks;   /* keep none of it */
    uint64_t max_bytes; /* of memory that the contents may take, or 0 */
};

struct bs_packing_calls {
    /* Equal contents give equal bytes. With `only_changed`, no change gives none. */
    bitsift_status (*pack)(const void *contents, bool only_changed, struct bs_packer *packer);
    /* Applies the part to what the earlier ones made. The bytes are untrusted. */
    bitsift_status (*unpack)(void *contents, const struct bs_packed_part *part);
    /* Whether `only_changed` can express all that has happened since `forget_changes`. */
    bool (*can_append)(const void *contents);
    void (*forget_changes)(void *contents);
};

/* ---- A structure that has BITSIFT_FORGETS ---- */

#define BS_NO_TIME UINT64_MAX

struct bs_ageing_calls {
    /* It may come beside any lookup, and so must only note the time. */
    void (*tell_time)(void *contents, uint64_t milliseconds);
    /* As bitsift_expire. */
    bitsift_status (*expire)(void *contents);
    /* Adds a key as a new one, even if the contents have it. Its age starts again. */
    bitsift_status (*add_as_new)(void *contents, bitsift_hash hash);
    /* Adds a key without moving a clock that counts keys, even if the contents lack it. */
    bitsift_status (*add_as_repeat)(void *contents, bitsift_hash hash);

    /* These three are as in bitsift_sharing.h. A key that the contents lack has the expiry 0. */
    uint64_t (*clock)(const void *contents);
    uint64_t (*expiry_from)(const void *contents, uint64_t clock);
    bitsift_status (*find_expiries)(const void *contents, struct bs_bundle *bundle,
                                    uint64_t *expiries);
};

/* ---- The structure ---- */

struct bs_hasher;

/* Those marked optional may be NULL. Every `options` is the set's own, and outlives
 * the contents. */
struct bs_structure {
    const char *name;
    bitsift_words words;
    uint32_t abilities; /* of enum bitsift_ability; they decide which options it takes */

    /* Optional. Fills in what some options imply of others, or refuses them. */
    bitsift_refusal (*settle_options)(bitsift_options *options);
    /* Optional. Refuses options that do not give a new set exactly one size. */
    bitsift_refusal (*check_size)(const bitsift_options *options);
    /* For a structure with BITSIFT_HAS_RATE and `create`. Does to the options what that would, and
     * describes the result. It fills in all of `info`, starting from bs_describe_options. */
    bitsift_status (*plan)(bitsift_options *options, bitsift_info *info);

    /* Whether text and integers are hashed as in kernels/hash.h. */
    bool uses_kernel_hash;
    /* Hashes a normal form. Optional for a structure that holds only integers. */
    bitsift_status (*hash_text)(struct bs_hasher *hasher, bitsift_key normal, bitsift_hash *hash);
    /* Hashes the keys of a set of integers, up to the first that fails. Optional for a structure
     * that refuses that key kind. */
    bitsift_status (*hash_integers)(struct bs_hasher *hasher, struct bs_keys keys,
                                    bitsift_hash *hashes, size_t *done);
    /* Optional. While it says so, a bundle must bring its `other_hashes`. */
    bool (*has_two_seeds)(const void *contents);

    /* These three may leave something in `*contents` when they fail, for the caller to release.
     * `create` fills in the options that were left at 0, such as the capacity and the rate. It
     * gives BITSIFT_ERROR_TOO_LARGE if the contents would pass `max_bytes`, which nobody else
     * checks. `create_blank` is for a set that is about to be read from a file. A structure with
     * BITSIFT_IS_IMPORTED has only that. */
    bitsift_status (*create)(bitsift_options *options, void **contents);
    bitsift_status (*create_blank)(const bitsift_options *options, void **contents);
    bitsift_status (*copy)(const void *original, const bitsift_options *options, void **contents);
    bitsift_status (*clear)(void *contents);
    void (*release)(void *contents);

    /* Each answers 0 or 1 for every key. An add that fails has dealt with the first `*done` keys.
     * Both give BITSIFT_ERROR_UNSUPPORTED if they need `other_hashes` and the bundle has none.
     *
     * A structure with BITSIFT_HAS_RATE is full when it has no room at that rate and cannot grow.
     * BITSIFT_NO_GROW forbids growth. An add to a full structure gives BITSIFT_ERROR_FULL. With
     * BITSIFT_OVERFILL it takes the key anyway, and `describe` then sets `is_overfilled`. A
     * structure that cannot do that must refuse the flag in `settle_options`.
     *
     * `test` may load pages into its regions although `contents` is const. The set lets in only one
     * thread at a time while any page is still in the file. */
    bitsift_status (*add)(void *contents, struct bs_bundle *bundle, uint8_t *is_new, size_t *done);
    bitsift_status (*test)(const void *contents, struct bs_bundle *bundle, uint8_t *found);
    /* Optional. How many new keys `add` would take. It may stop counting at `wanted`. */
    uint64_t (*room)(const void *contents, uint64_t wanted);
    const struct bs_plain_calls *plain; /* optional */
    /* For a structure with BITSIFT_REMOVES. It answers and fails as `add` does. */
    bitsift_status (*remove)(void *contents, struct bs_bundle *bundle, uint8_t *was_there,
                             size_t *done);
    /* For a structure with BITSIFT_COUNTS_COPIES. It may load pages, as `test` does. */
    bitsift_status (*count_copies)(const void *contents, bitsift_hash hash, uint64_t *copies);
    const struct bs_ageing_calls *ageing;

    /* Fills in the fields that the options do not decide. */
    void (*describe)(const void *contents, bitsift_info *info);
    /* As bitsift_measure. This, `copy` and the calls for a merge get only loaded contents. */
    void (*measure)(const void *contents, double *fill, double *error_rate);
    /* As bitsift_sample. NULL if `measure` takes no longer for a larger set. */
    bool (*sample)(const void *contents, double *fill, double *error_rate);

    /* For the structure of compact sets. At least the rate of one stage that is so described. */
    double (*bound_rate)(const bitsift_info *info);

    /* Optional. A phrase for a difference in the options that rules a merge out, or NULL. */
    const char *(*merge_difference)(const bitsift_options *ours, const bitsift_options *theirs);
    /* It has one of these two: the call, whose failure changes nothing, or a phrase for why the
     * structure never merges. */
    bitsift_status (*merge)(void *contents, const void *other);
    const char *why_no_merge;
    /* Optional. A phrase for why `merge` refuses, or NULL if it does not. */
    const char *(*merge_obstacle)(const void *contents, const void *other);

    /* It has either the first two of these, or the third. The regions are numbered from 0, and past
     * the last comes NULL. */
    struct bs_region *(*region)(const void *contents, size_t index);
    const struct bs_descriptor_calls *descriptors;
    const struct bs_packing_calls *packing;
};

extern const struct bs_structure bs_blocked_structure, bs_classic_structure, bs_bitmap_structure,
    bs_table_structure, bs_window_structure, bs_redisbloom_structure;

/* The table for a value of bitsift_structure. NULL past the last. */
const struct bs_structure *bs_find_structure(unsigned number);

#define BS_ACCEPTED ((bitsift_refusal){.reason = BITSIFT_ACCEPTED})

#endif
