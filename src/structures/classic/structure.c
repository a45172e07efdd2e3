/* The classic filter as the contents of a set: its options, its hash and its merge. The rest comes
 * from structures/bloom.
 *
 * In Guava a "funnel" turns a key into the bytes that are hashed. Two filters agree only if their
 * funnels do, so the funnel is an option here. */
#include "structures/hasher.h"

#include "structures/bloom/overlay.h"
#include "structures/chosen_rate.h"
#include "structures/classic/classic.h"
#include "structures/classic/murmur3.h"
#include "structures/solve.h"

#include <math.h>

/* ---- Options ---- */

static bool takes_integers(bitsift_funnel funnel) {
    return funnel == BITSIFT_FUNNEL_INT || funnel == BITSIFT_FUNNEL_LONG;
}

static bitsift_refusal settle_options(bitsift_options *options) {
    if (options->hashes > BITSIFT_MAX_HASHES)
        return (bitsift_refusal){BITSIFT_REFUSED_VALUE, "hashes", "is out of range"};
    if (options->bits && !options->hashes)
        return (bitsift_refusal){BITSIFT_REFUSED_VALUE, "hashes", "is needed with bits"};
    if (options->hashes && !options->bits)
        return (bitsift_refusal){BITSIFT_REFUSED_VALUE, "bits", "is needed with hashes"};
    if (options->funnel == BITSIFT_FUNNEL_AUTO)
        options->funnel =
            options->keys == BITSIFT_KEYS_INT ? BITSIFT_FUNNEL_LONG : BITSIFT_FUNNEL_UTF8;
    if (takes_integers(options->funnel) && options->keys == BITSIFT_KEYS_TEXT)
        options->keys = BITSIFT_KEYS_INT; /* text is the default, so it was left open */
    if (takes_integers(options->funnel) != (options->keys == BITSIFT_KEYS_INT))
        return (bitsift_refusal){BITSIFT_REFUSED_FUNNEL, "funnel",
                                 "disagrees with keys: the int and long funnels go with int keys"};
    return BS_ACCEPTED;
}

static bitsift_refusal check_size(const bitsift_options *options) {
    bitsift_options fixed = *options;
    fixed.flags |= BITSIFT_NO_GROW;
    return bs_check_filter_size(&fixed);
}

/* Given bits may be too few for the rate that was chosen, and so may an earlier release's. */
static void note_missed_rate(struct bs_shape shape, bitsift_info *info) {
    shape.error_rate = info->error_rate;
    double rate = bs_classic_rate_when_full(&shape);
    if (rate > info->error_rate)
        info->unchosen_rate = bs_rate_to_accept(rate);
}

static bitsift_status plan(bitsift_options *options, bitsift_info *info) {
    BS_TRY(bs_filter_plan(&bs_classic_layout, options, info));
    note_missed_rate(
        (struct bs_shape){.bytes = info->bytes, .probes = info->hashes, .capacity = info->capacity},
        info);
    return BITSIFT_OK;
}

/* ---- Hashing ---- */

static bitsift_status hash_text(struct bs_hasher *hasher, bitsift_key normal, bitsift_hash *hash) {
    if (hasher->options->funnel == BITSIFT_FUNNEL_CHARS)
        BS_TRY(bs_to_utf16(normal, &hasher->encoded, &normal));
    *hash = bs_murmur3(normal.data, normal.size);
    return BITSIFT_OK;
}

BS_INLINE bitsift_status hash_integer(struct bs_hasher *hasher, struct bs_integer integer,
                                      bitsift_hash *hash) {
    int64_t value = integer.value;
    if (integer.is_past_int64)
        return BITSIFT_ERROR_RANGE;
    if (hasher->options->funnel == BITSIFT_FUNNEL_LONG) {
        *hash = bs_murmur3(&value, sizeof value);
        return BITSIFT_OK;
    }
    if (value < INT32_MIN || value > INT32_MAX)
        return BITSIFT_ERROR_RANGE;
    *hash = bs_murmur3(&value, sizeof(int32_t)); /* the low half comes first in memory */
    return BITSIFT_OK;
}

static bitsift_status hash_integers(struct bs_hasher *hasher, struct bs_keys keys,
                                    bitsift_hash *hashes, size_t *done) {
    return bs_hash_each_integer(hasher, hash_integer, keys, hashes, done);
}

/* ---- Life ---- */

static bitsift_status create(bitsift_options *options, void **contents) {
    return bs_filter_create(&bs_classic_layout, options, contents);
}

static bitsift_status create_blank(const bitsift_options *options, void **contents) {
    return bs_filter_create_blank(&bs_classic_layout, options, contents);
}

static struct bs_shape first_shape(const struct bs_filter *filter) {
    return filter->row.stages[0].shape;
}

static bitsift_status clear(void *filter) {
    return bs_filter_start_again(filter, first_shape(filter));
}

static void describe(const void *filter, bitsift_info *info) {
    bs_filter_describe(filter, info);
    note_missed_rate(first_shape(filter), info);
}

/* ---- Merging ---- */

static bool hashes_key_as_it_is(bitsift_funnel funnel) {
    return funnel == BITSIFT_FUNNEL_UTF8 || funnel == BITSIFT_FUNNEL_BYTES;
}

static const char *merge_difference(const bitsift_options *ours, const bitsift_options *theirs) {
    if (ours->funnel == theirs->funnel ||
        (hashes_key_as_it_is(ours->funnel) && hashes_key_as_it_is(theirs->funnel)))
        return NULL;
    return "the sets differ in funnel; create them with the same options";
}

static bool has_grown(const struct bs_filter *filter) {
    return filter->row.length > 1;
}

/* Gives the count of the union, or the reason why there is none. */
static bitsift_status plan_union(const struct bs_filter *filter, const struct bs_filter *other,
                                 uint64_t *count) {
    const struct bs_stage *ours = bs_newest_stage(filter), *theirs = bs_newest_stage(other);
    *count = ours->count;
    if (has_grown(filter) || has_grown(other))
        return BITSIFT_ERROR_MISMATCH;
    if (theirs->count == 0)
        return BITSIFT_OK;
    if (!bs_same_placement(&ours->shape, &theirs->shape))
        return BITSIFT_ERROR_MISMATCH;
    *count = bs_overlaid_count(ours, theirs);
    bool fits = *count <= ours->shape.capacity || filter->row.options->flags & BITSIFT_OVERFILL;
    return fits ? BITSIFT_OK : BITSIFT_ERROR_FULL;
}

static bitsift_status overlay(struct bs_filter *filter, const struct bs_filter *other) {
    struct bs_stage *ours = bs_newest_stage(filter);
    const struct bs_stage *theirs = bs_newest_stage(other);
    uint64_t count;
    BS_TRY(plan_union(filter, other, &count));
    double distinct = (double)bs_filter_count(filter) + (double)bs_filter_count(other);
    if (theirs->count) {
        double gained = fmax(bs_keys_gained(ours, theirs, count), 0);
        distinct -= (double)theirs->count - gained;
        bs_overlay_bits(ours, theirs);
    }
    filter->estimate = bs_estimate_union(filter, other, distinct, (double)count);
    ours->count = count;
    return BITSIFT_OK;
}

static bitsift_status merge(void *filter, const void *other) {
    return bs_filter_merge(overlay, filter, other);
}

static const char *merge_obstacle(const void *filter, const void *other) {
    uint64_t count;
    if (has_grown(filter) || has_grown(other))
        return "a filter from Guava does not merge once it has grown; " BS_WAY_TO_MERGE;
    return plan_union(filter, other, &count) < 0 ? BS_FIXED_SIZE_OBSTACLE : NULL;
}

const struct bs_structure bs_classic_structure = {
    .name = "classic",
    .words = {"filter", "the classic layout", "Bloom filter, classic layout"},
    .abilities = BITSIFT_HAS_RATE | BITSIFT_MATCHES_GUAVA | BITSIFT_IS_LAYOUT | BITSIFT_OVERFILLS,
    .settle_options = settle_options,
    .check_size = check_size,
    .plan = plan,
    .hash_text = hash_text,
    .hash_integers = hash_integers,
    .create = create,
    .create_blank = create_blank,
    .copy = bs_filter_copy,
    .clear = clear,
    .release = bs_row_release,
    .add = bs_filter_add,
    .test = bs_filter_test,
    .room = bs_filter_room,
    .describe = describe,
    .measure = bs_filter_measure,
    .sample = bs_filter_sample,
    .merge_difference = merge_difference,
    .merge = merge,
    .merge_obstacle = merge_obstacle,
    .region = bs_row_region,
    .descriptors = &bs_filter_descriptors,
};
