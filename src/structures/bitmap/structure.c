/* The bitmap as the contents of a set. A key's "hash" is the integer itself. */
#include "structures/hasher.h"

#include "base/status.h"
#include "structures/bitmap/bitmap.h"
#include "structures/bitmap/saved.h"

#include <math.h>

static bitsift_refusal settle_options(bitsift_options *options) {
    if (options->keys == BITSIFT_KEYS_TEXT)
        options->keys = BITSIFT_KEYS_INT; /* text is the default, so it was left open */
    if (options->keys != BITSIFT_KEYS_INT)
        return (bitsift_refusal){BITSIFT_REFUSED_KEY_KIND, "keys",
                                 "must be int, as a bitmap holds only integers"};
    return BS_ACCEPTED;
}

BS_INLINE bitsift_status hash_integer(struct bs_hasher *hasher, struct bs_integer integer,
                                      bitsift_hash *hash) {
    (void)hasher;
    *hash = (bitsift_hash){.low = (uint64_t)integer.value};
    return hash->low > BITSIFT_BITMAP_MAX ? BITSIFT_ERROR_RANGE : BITSIFT_OK;
}

static bitsift_status hash_integers(struct bs_hasher *hasher, struct bs_keys keys,
                                    bitsift_hash *hashes, size_t *done) {
    return bs_hash_each_integer(hasher, hash_integer, keys, hashes, done);
}

static bitsift_status create_blank(const bitsift_options *options, void **contents) {
    bitsift_bitmap *bitmap;
    BS_TRY(bitsift_bitmap_create(options, &bitmap));
    *contents = bitmap;
    return BITSIFT_OK;
}

static bitsift_status create(bitsift_options *options, void **contents) {
    return create_blank(options, contents);
}

static bitsift_status copy(const void *bitmap, const bitsift_options *options, void **contents) {
    (void)options;
    bitsift_bitmap *made;
    BS_TRY(bitsift_bitmap_copy(bitmap, &made));
    *contents = made;
    return BITSIFT_OK;
}

static bitsift_status clear(void *bitmap) {
    bitsift_bitmap_clear_all(bitmap);
    return BITSIFT_OK;
}

static void release(void *bitmap) {
    bitsift_bitmap_free(bitmap);
}

static void take_values(struct bs_bundle *bundle, uint64_t *values) {
    const bitsift_hash *hashes = bs_bundle_hashes(bundle);
    for (size_t i = 0; i < bundle->keys.count; i++) {
        values[i] = hashes[i].low;
        __builtin_prefetch(hashes + BS_BUNDLE_KEYS + i, 0, 2); /* the batch's next bundle */
    }
}

static bitsift_status add(void *bitmap, struct bs_bundle *bundle, uint8_t *is_new, size_t *done) {
    uint64_t values[BS_BUNDLE_KEYS];
    take_values(bundle, values);
    return bitsift_bitmap_set_batch(bitmap, values, bundle->keys.count, is_new, done);
}

static bitsift_status test(const void *bitmap, struct bs_bundle *bundle, uint8_t *found) {
    uint64_t values[BS_BUNDLE_KEYS];
    take_values(bundle, values);
    bitsift_bitmap_get_batch(bitmap, values, bundle->keys.count, found);
    return BITSIFT_OK;
}

static bitsift_status remove_values(void *bitmap, struct bs_bundle *bundle, uint8_t *was_there,
                                    size_t *done) {
    const bitsift_hash *hashes = bs_bundle_hashes(bundle);
    for (*done = 0; *done < bundle->keys.count; ++*done) {
        bitsift_status status = bitsift_bitmap_remove(bitmap, hashes[*done].low);
        BS_TRY(status);
        was_there[*done] = status == BITSIFT_YES;
    }
    return BITSIFT_OK;
}

static void describe(const void *bitmap, bitsift_info *info) {
    info->bytes = bitsift_bitmap_bytes(bitmap);
    info->count = bitsift_bitmap_count(bitmap);
}

static void measure(const void *bitmap, double *fill, double *error_rate) {
    double length = (double)bitsift_bitmap_length(bitmap);
    *fill = (double)bitsift_bitmap_count(bitmap) / fmax(length, 1);
    *error_rate = 0;
}

static bitsift_status merge(void *bitmap, const void *other) {
    return bitsift_bitmap_combine(bitmap, BITSIFT_OR, other, NULL);
}

const struct bs_structure bs_bitmap_structure = {
    .name = "bitmap",
    .words = {"bitmap", "a bitmap", "bitmap, exact"},
    .abilities = BITSIFT_KEEPS_KEYS | BITSIFT_REMOVES,
    .settle_options = settle_options,
    .hash_integers = hash_integers,
    .create = create,
    .create_blank = create_blank,
    .copy = copy,
    .clear = clear,
    .release = release,
    .add = add,
    .test = test,
    .remove = remove_values,
    .describe = describe,
    .measure = measure,
    .merge = merge,
    .packing = &bs_bitmap_packing,
};
