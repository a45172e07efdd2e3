#include "bloom/filter.h"

#include "base/status.h"

#include <string.h>

bitsift_status bs_filter_append(struct bs_filter *filter, const struct bs_shape *shape,
                                struct bs_page_source *source) {
    const bitsift_allocator *allocator = filter->options->allocator;
    struct bs_stage stage = {.shape = *shape};
    BS_TRY(bs_bits_init(&stage.bits, allocator, shape->bytes, source));
    size_t size = filter->stage_count * sizeof stage;
    struct bs_stage *stages = bs_enlarge(allocator, filter->stages, size, size + sizeof stage);
    if (!stages) {
        bs_bits_release(&stage.bits);
        return BITSIFT_ERROR_MEMORY;
    }
    filter->stages = stages;
    stages[filter->stage_count++] = stage;
    return BITSIFT_OK;
}

bitsift_status bs_filter_append_copy(struct bs_filter *filter, const struct bs_stage *stage) {
    BS_TRY(bs_filter_append(filter, &stage->shape, NULL));
    struct bs_stage *copy = &filter->stages[filter->stage_count - 1];
    memcpy(copy->bits.words, stage->bits.words, stage->shape.bytes);
    copy->count = stage->count;
    return BITSIFT_OK;
}

void bs_filter_truncate(struct bs_filter *filter, size_t kept) {
    while (filter->stage_count > kept)
        bs_bits_release(&filter->stages[--filter->stage_count].bits);
    if (kept == 0) {
        bs_release(filter->options->allocator, filter->stages);
        filter->stages = NULL;
    }
}

bool bs_filter_is_loaded(const struct bs_filter *filter) {
    for (size_t i = 0; i < filter->stage_count; i++)
        if (!filter->stages[i].bits.words)
            return false;
    return true;
}

bitsift_status bs_filter_load(struct bs_filter *filter) {
    for (size_t i = 0; i < filter->stage_count; i++)
        BS_TRY(bs_bits_load(&filter->stages[i].bits));
    return BITSIFT_OK;
}

struct bs_total bs_filter_total(const struct bs_filter *filter) {
    struct bs_total total = {0};
    for (size_t i = 0; i < filter->stage_count; i++)
        bs_add_to_total(&total, &filter->stages[i].shape);
    return total;
}

uint64_t bs_filter_count(const struct bs_filter *filter) {
    uint64_t count = 0;
    for (size_t i = 0; i < filter->stage_count; i++)
        count += filter->stages[i].count;
    int64_t distinct = (int64_t)count - filter->estimate.excess;
    return distinct > 0 ? (uint64_t)distinct : 0;
}

bool bs_filter_has_two_seeds(const struct bs_filter *filter) {
    for (size_t i = 0; i < filter->stage_count; i++)
        if (filter->stages[i].shape.seed != filter->options->seed)
            return true;
    return false;
}

/* The keys of a block that no stage has claimed yet, in order. */
struct unclaimed {
    const struct bs_kernel *kernel;
    size_t first, end;
    bitsift_hash hashes[BS_BLOCK_KEYS];
    uint16_t positions[BS_BLOCK_KEYS];
    /* The whole block's hashes by each seed, or NULL where there is only the filter's own. */
    const bitsift_hash *unseeded, *seeded;
};

static void use_seed_of(const struct bs_stage *stage, struct unclaimed *keys) {
    const bitsift_hash *hashes = stage->shape.seed ? keys->seeded : keys->unseeded;
    for (size_t i = keys->first; hashes && i < keys->end; i++)
        keys->hashes[i] = hashes[keys->positions[i]];
}

static struct bs_block leading(const struct unclaimed *keys, size_t count) {
    return (struct bs_block){.kernel = keys->kernel,
                             .keys = {BS_FROM_HASHES, keys->hashes + keys->first, count}};
}

static bitsift_status begin_sifting(struct bs_stage *stage, struct bs_block *block,
                                    struct unclaimed *keys) {
    uint8_t absent[BS_BLOCK_KEYS];
    BS_TRY(bs_stage_test(stage, block, absent));
    const bitsift_hash *hashes = bs_block_hashes(block);
    size_t kept = 0;
    for (size_t i = 0; i < block->keys.count; i++) {
        keys->hashes[kept] = hashes[i];
        keys->positions[kept] = (uint16_t)i;
        kept += absent[i];
    }
    keys->kernel = block->kernel;
    keys->first = 0;
    keys->end = kept;
    keys->unseeded = keys->seeded = NULL;
    return BITSIFT_OK;
}

static void begin_with_both_seeds(const struct bs_filter *filter, struct bs_block *block,
                                  struct unclaimed *keys) {
    const bitsift_hash *own = bs_block_hashes(block);
    for (size_t i = 0; i < block->keys.count; i++)
        keys->positions[i] = (uint16_t)i;
    keys->kernel = block->kernel;
    keys->first = 0;
    keys->end = block->keys.count;
    keys->unseeded = filter->options->seed ? block->other_hashes : own;
    keys->seeded = filter->options->seed ? own : block->other_hashes;
}

static bitsift_status sift(struct bs_stage *stage, struct unclaimed *keys) {
    use_seed_of(stage, keys);
    size_t first = keys->first, count = keys->end - first, kept = 0;
    struct bs_block block = leading(keys, count);
    uint8_t absent[BS_BLOCK_KEYS];
    BS_TRY(bs_stage_test(stage, &block, absent));
    for (size_t i = 0; i < count; i++) {
        keys->hashes[kept] = keys->hashes[first + i];
        keys->positions[kept] = keys->positions[first + i];
        kept += absent[i];
    }
    keys->first = 0;
    keys->end = kept;
    return BITSIFT_OK;
}

/* Newest first: it is the largest, and so the likeliest to claim a key. */
static bitsift_status sift_stages(const struct bs_filter *filter, size_t stages,
                                  struct bs_block *block, struct unclaimed *keys) {
    if (block->other_hashes)
        begin_with_both_seeds(filter, block, keys);
    else if (bs_filter_has_two_seeds(filter))
        return BITSIFT_ERROR_UNSUPPORTED;
    else
        BS_TRY(begin_sifting(&filter->stages[--stages], block, keys));
    while (stages > 0 && keys->end > 0)
        BS_TRY(sift(&filter->stages[--stages], keys));
    return BITSIFT_OK;
}

bitsift_status bs_filter_test(const struct bs_filter *filter, struct bs_block *block,
                              uint8_t *found) {
    size_t count = block->keys.count;
    if (filter->stage_count == 1) {
        BS_TRY(bs_stage_test(filter->stages, block, found));
        for (size_t i = 0; i < count; i++)
            found[i] ^= 1;
        return BITSIFT_OK;
    }
    struct unclaimed keys;
    BS_TRY(sift_stages(filter, filter->stage_count, block, &keys));
    memset(found, 1, count);
    for (size_t i = 0; i < keys.end; i++)
        found[keys.positions[i]] = 0;
    return BITSIFT_OK;
}

static struct bs_stage *newest(const struct bs_filter *filter) {
    return &filter->stages[filter->stage_count - 1];
}

static bitsift_status grow(struct bs_filter *filter, const struct unclaimed *keys) {
    struct bs_total total = bs_filter_total(filter);
    struct bs_shape next;
    BS_TRY(bs_plan_next_stage(filter->options, &total, &newest(filter)->shape, &next));
    if (next.seed != filter->options->seed && !keys->seeded)
        return BITSIFT_ERROR_UNSUPPORTED;
    return bs_filter_append(filter, &next, NULL);
}

/* Says how many of the keys the newest stage may be given. Growth comes exactly at the first new
 * key past the capacity, so the bits do not depend on how the keys were split into batches. */
static bitsift_status make_room(struct bs_filter *filter, struct unclaimed *keys, size_t *count) {
    bool may_overfill = filter->options->flags & BITSIFT_OVERFILL;
    bool is_overfilled = newest(filter)->count > newest(filter)->shape.capacity;
    *count = keys->end - keys->first;
    if (bs_stage_room(newest(filter)) >= *count || (may_overfill && is_overfilled))
        return BITSIFT_OK;
    BS_TRY(sift(newest(filter), keys));
    *count = keys->end;
    if (*count && !bs_stage_room(newest(filter))) {
        bitsift_status status = is_overfilled ? BITSIFT_ERROR_FULL : grow(filter, keys);
        if (status < 0)
            return status == BITSIFT_ERROR_FULL && may_overfill ? BITSIFT_OK : status;
    }
    *count = bs_min(*count, bs_stage_room(newest(filter)));
    return BITSIFT_OK;
}

static bitsift_status add_unclaimed(struct bs_filter *filter, struct unclaimed *keys,
                                    uint8_t *is_new) {
    while (keys->first < keys->end) {
        size_t count;
        uint8_t absent[BS_BLOCK_KEYS];
        BS_TRY(make_room(filter, keys, &count));
        use_seed_of(newest(filter), keys);
        struct bs_block block = leading(keys, count);
        BS_TRY(bs_stage_add(newest(filter), &block, absent));
        for (size_t i = 0; i < count; i++)
            is_new[keys->positions[keys->first++]] = absent[i];
    }
    return BITSIFT_OK;
}

bitsift_status bs_filter_add(struct bs_filter *filter, struct bs_block *block, uint8_t *is_new,
                             size_t *done) {
    size_t count = block->keys.count;
    *done = 0;
    if (filter->stage_count == 1 && bs_stage_room(filter->stages) >= count) {
        BS_TRY(bs_stage_add(filter->stages, block, is_new));
        *done = count;
        return BITSIFT_OK;
    }
    struct unclaimed keys;
    BS_TRY(sift_stages(filter, bs_max(filter->stage_count - 1, 1), block, &keys));
    memset(is_new, 0, count);
    bitsift_status status = add_unclaimed(filter, &keys, is_new);
    *done = status < 0 ? keys.positions[keys.first] : count;
    return status;
}
