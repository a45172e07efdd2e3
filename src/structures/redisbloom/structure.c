/* A filter from RedisBloom as the contents of a set. Most of its table comes from structures/bloom,
 * and its new stages are planned as a blocked filter's are. */
#include "structures/hasher.h"

#include "structures/blocked/blocked.h"
#include "structures/blocked/budget.h"
#include "structures/bloom/filter.h"
#include "structures/options.h"
#include "structures/redisbloom/murmur2.h"
#include "structures/redisbloom/redisbloom.h"

/* ---- Stages ---- */

/* RedisBloom's hash has no second seed to go over to, and release 0.1 had no such filter. */
static bitsift_options for_planning(bitsift_options options) {
    options.flags |= BS_KEEP_SEED;
    if (options.imitated_version)
        options.imitated_version = BS_LAST_RELEASED_VERSION;
    return options;
}

bitsift_status bs_plan_stage_for_new_keys(bitsift_options options, struct bs_shape *shape) {
    options = for_planning(options);
    return bs_plan_first_stage(&options, shape);
}

static bitsift_status plan_next_stage(const bitsift_options *options, const struct bs_total *total,
                                      struct bs_shape *next) {
    bitsift_options planning = for_planning(*options);
    /* The first blocked stage has only the room that was left, which is no size to grow from. */
    struct bs_total so_far = *total;
    if (total->stages == total->imported_stages + 1)
        so_far.last_capacity = total->capacity;
    return bs_plan_next_stage(&planning, &so_far, next);
}

static bool read_descriptor(const struct bs_stored_stage *stored, const bitsift_options *options,
                            struct bs_shape *shape) {
    shape->layout =
        stored->flags == BS_STAGE_OF_0_2 || stored->flags == BS_STAGE_OF_PRESENT_PLACEMENT
            ? &bs_blocked_layout
            : &bs_imported_layout;
    return shape->layout->read_descriptor(stored, options, shape);
}

/* Each stage has one of the two layouts above. This one is the filter's. */
static const struct bs_layout mixed_layout = {
    .plan_next_stage = plan_next_stage,
    .read_descriptor = read_descriptor,
};

/* ---- The structure ---- */

/* A normal form would hide the keys that were sent to RedisBloom in any other. */
static bitsift_refusal settle_options(bitsift_options *options) {
    static const char text[] = "does not apply, as RedisBloom took its keys byte for byte";
    if (options->keys != BITSIFT_KEYS_TEXT)
        return (bitsift_refusal){BITSIFT_REFUSED_OPTION, "keys", text};
    if (options->flags & BITSIFT_IGNORE_CASE)
        return (bitsift_refusal){BITSIFT_REFUSED_OPTION, "ignore_case", text};
    return BS_ACCEPTED;
}

static bitsift_refusal refuse_to_create(const bitsift_options *options) {
    (void)options;
    return (bitsift_refusal){BITSIFT_REFUSED_VALUE, "structure",
                             "redisbloom comes only from a dump of RedisBloom's"};
}

static bitsift_status hash_text(struct bs_hasher *hasher, bitsift_key normal, bitsift_hash *hash) {
    (void)hasher;
    *hash = bs_redisbloom_hash(normal);
    return BITSIFT_OK;
}

static bitsift_status create_blank(const bitsift_options *options, void **contents) {
    return bs_filter_create_blank(&mixed_layout, options, contents);
}

/* In a log of release 0.2, an import does not say whose it is. Only the first add to it does. */
static bitsift_status add(void *contents, struct bs_bundle *bundle, uint8_t *is_new, size_t *done) {
    struct bs_filter *filter = contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    if (filter->row.options->imitated_version && stage->count == 0) {
        stage->shape.geometry.placement = BS_PLACEMENT_OF_0_2;
        stage->bits.region.is_reshaped = true;
    }
    return bs_filter_add(contents, bundle, is_new, done);
}

/* The imported stages go, and one blocked stage has room for the whole capacity, or for as much of
 * it as fits the cap. */
static bitsift_status clear(void *contents) {
    struct bs_filter *filter = contents;
    struct bs_shape shape;
    bitsift_options options = *filter->row.options;
    if (bs_plan_stage_for_new_keys(options, &shape) < 0) {
        options.capacity = 0;
        BS_TRY(bs_plan_stage_for_new_keys(options, &shape));
    }
    return bs_filter_start_again(filter, shape);
}

const struct bs_structure bs_redisbloom_structure = {
    .name = "redisbloom",
    .words = {"filter", "the stages of a filter from RedisBloom",
              "Bloom filter, taken over from RedisBloom"},
    .abilities = BITSIFT_HAS_RATE | BITSIFT_ADDS_STAGES | BITSIFT_IS_IMPORTED | BITSIFT_OVERFILLS,
    .settle_options = settle_options,
    .check_size = refuse_to_create,
    .hash_text = hash_text,
    .create_blank = create_blank,
    .copy = bs_filter_copy,
    .clear = clear,
    .release = bs_row_release,
    .add = add,
    .test = bs_filter_test,
    .room = bs_filter_room,
    .describe = bs_filter_describe,
    .measure = bs_filter_measure,
    .sample = bs_filter_sample,
    .why_no_merge = "a filter from RedisBloom does not merge; add the other set's keys to it, or "
                    "check each set in turn",
    .region = bs_row_region,
    .descriptors = &bs_filter_descriptors,
};
