/* A set's life, and what can be told of it. */
#include "set/set.h"

#include "base/options.h"
#include "base/status.h"
#include "bloom/measure.h"

#include <math.h>

bitsift_status bs_set_new(const bitsift_options *options, bitsift_set **made) {
    bitsift_set *set = *made = bs_allocate(options->allocator, sizeof *set);
    if (!set)
        return BITSIFT_ERROR_MEMORY;
    set->allocator = *options->allocator;
    set->options = *options;
    set->options.allocator = set->allowlist.allocator = &set->allocator;
    set->filter.options = &set->options;
    set->kernel = bs_kernel();
    set->is_thread_safe = options->flags & BITSIFT_THREAD_SAFE;
    bs_init_locks(set);
    return BITSIFT_OK;
}

bitsift_status bs_set_adopt_options(bitsift_set *set, const bitsift_options *options) {
    bitsift_options of_handle = set->options;
    set->options = *options;
    set->options.flags = (of_handle.flags & BS_HANDLE_FLAGS) | (options->flags & BS_SAVED_FLAGS);
    set->options.imitated_version = of_handle.imitated_version;
    set->options.allocator = &set->allocator;
    return options->structure == BITSIFT_BITMAP ? bitsift_bitmap_create(&set->options, &set->bitmap)
                                                : BITSIFT_OK;
}

void bs_set_empty(bitsift_set *set) {
    bs_filter_truncate(&set->filter, 0);
    bs_allowlist_clear(&set->allowlist);
    bitsift_bitmap_free(set->bitmap);
    set->bitmap = NULL;
}

static bitsift_status make_contents(bitsift_set *set, const bitsift_options *options) {
    struct bs_shape shape;
    BS_TRY(bs_set_adopt_options(set, options));
    if (set->bitmap)
        return BITSIFT_OK;
    BS_TRY(bs_plan_first_stage(&set->options, &shape));
    return bs_filter_append(&set->filter, &shape, NULL);
}

bitsift_status bitsift_create(const bitsift_options *given, bitsift_set **set) {
    bitsift_options options;
    *set = NULL;
    BS_TRY(bs_read_options(given, &options));
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(make_contents(*set, &options), set);
}

void bitsift_free(bitsift_set *set) {
    if (!set)
        return;
    bitsift_allocator allocator = set->allocator;
    bs_unwatch_forks(&set->fork_watch);
    bs_set_empty(set);
    if (set->file)
        set->close_file(set);
    pthread_rwlock_destroy(&set->lock);
    pthread_mutex_destroy(&set->paging_lock);
    bs_release(&allocator, set);
}

static bitsift_status copy_contents(const bitsift_set *set, bitsift_set *copy) {
    if (set->bitmap)
        return bitsift_bitmap_copy(set->bitmap, &copy->bitmap);
    copy->filter.estimate = set->filter.estimate;
    for (size_t i = 0; i < set->filter.stage_count; i++)
        BS_TRY(bs_filter_append_copy(&copy->filter, &set->filter.stages[i]));
    for (size_t i = 0; i < set->allowlist.slot_count; i++) {
        const struct bs_allowed *entry = set->allowlist.slots[i];
        if (entry)
            BS_TRY(bs_allowlist_insert(&copy->allowlist, entry->hash, bs_allowed_key(entry)));
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_copy(const bitsift_set *set, bitsift_set **copy) {
    struct bs_access access;
    *copy = NULL;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = bs_set_new(&set->options, copy);
    if (status == BITSIFT_OK)
        status = bs_set_finish(copy_contents(set, *copy), copy);
    return bs_end(&access, status);
}

static bitsift_status clear_filter(bitsift_set *set) {
    struct bs_stage *first = set->filter.stages;
    struct bs_shape shape = first->shape;
    /* A merge may have closed the first stage, or put another in its place. */
    bitsift_options options = set->options;
    options.flags |= BITSIFT_KEEP_SEED; /* other threads may be hashing with it */
    if (options.structure == BITSIFT_BLOCKED)
        BS_TRY(bs_plan_first_stage(&options, &shape));
    struct bs_bits bits;
    BS_TRY(bs_bits_init(&bits, &set->allocator, shape.bytes, NULL));
    bs_filter_truncate(&set->filter, 1);
    bs_bits_release(&first->bits);
    *first = (struct bs_stage){.shape = shape, .bits = bits};
    set->filter.estimate = (struct bs_estimate){0};
    bs_allowlist_clear(&set->allowlist);
    set->is_reshaped = true;
    return BITSIFT_OK;
}

bitsift_status bitsift_clear(bitsift_set *set) {
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK && set->bitmap)
        bitsift_bitmap_clear_all(set->bitmap);
    else if (status == BITSIFT_OK)
        status = clear_filter(set);
    return bs_end(&access, status);
}

bitsift_status bitsift_imitate(bitsift_set *set, uint64_t format_version) {
    if (!bs_can_imitate(format_version))
        return BITSIFT_ERROR_ARGUMENT;
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        set->options.imitated_version = format_version;
    return bs_end(&access, status);
}

bitsift_bitmap *bitsift_bitmap_of(bitsift_set *set) {
    return set->bitmap;
}

static bitsift_info describe(const bitsift_set *set) {
    const struct bs_filter *filter = &set->filter;
    static const struct bs_shape no_stage;
    size_t stages = filter->stage_count;
    bitsift_info info =
        bs_describe_plan(&set->options, stages ? &filter->stages[stages - 1].shape : &no_stage);
    struct bs_total total = bs_filter_total(filter);
    info.stages = (uint32_t)stages;
    /* A merge can give a second stage to a filter that may not grow. */
    info.capacity = set->options.flags & BITSIFT_NO_GROW
                        ? bs_min(total.capacity, set->options.capacity)
                        : total.capacity;
    info.bytes = set->bitmap ? bitsift_bitmap_bytes(set->bitmap) : total.bytes;
    info.count = set->bitmap ? bitsift_bitmap_count(set->bitmap) : bs_filter_count(filter);
    info.is_count_estimated = filter->estimate.is_needed;
    info.old_stages = (uint32_t)total.old_stages;
    info.allowed = set->allowlist.count;
    for (size_t i = 0; i < stages; i++)
        info.is_overfilled |= filter->stages[i].count > filter->stages[i].shape.capacity;
    return info;
}

void bitsift_describe(const bitsift_set *set, bitsift_info *info) {
    struct bs_access access;
    bs_begin_read(set, &access);
    bitsift_info description = describe(set);
    bs_end(&access, BITSIFT_OK);
    bs_write_info(&description, info);
}

static void measure_filter(const struct bs_filter *filter, double *fill, double *error_rate) {
    uint64_t set_bits = 0;
    *error_rate = 0;
    for (size_t i = 0; i < filter->stage_count; i++) {
        const struct bs_stage *stage = &filter->stages[i];
        struct bs_measurement found =
            bs_measure(&stage->shape, stage->bits.words, stage->bits.words);
        set_bits += found.set_bits;
        *error_rate += (1 - *error_rate) * found.error_rate;
    }
    *fill = (double)set_bits / ((double)bs_filter_total(filter).bytes * 8);
}

bitsift_status bitsift_measure(const bitsift_set *set, double *fill, double *error_rate) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK && set->bitmap) {
        *fill = (double)bitsift_bitmap_count(set->bitmap) /
                fmax((double)bitsift_bitmap_length(set->bitmap), 1);
        *error_rate = 0;
    } else if (status == BITSIFT_OK) {
        measure_filter(&set->filter, fill, error_rate);
    }
    return bs_end(&access, status);
}
