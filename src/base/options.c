#include "base/options.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/status.h"

#include <string.h>

static bool in_range(const bitsift_options *options) {
    double rate = options->error_rate;
    return bitsift_structure_name(options->structure) && bitsift_key_kind_name(options->keys) &&
           bitsift_funnel_name(options->funnel) &&
           (rate == 0 || (rate >= BITSIFT_MIN_ERROR_RATE && rate < 1)) &&
           options->hashes <= BITSIFT_MAX_HASHES && bs_can_imitate(options->imitated_version) &&
           !(options->flags & ~(uint32_t)(BS_SAVED_FLAGS | BS_HANDLE_FLAGS | BS_FILE_FLAGS)) &&
           !options->allocator->allocate_zeroed == !options->allocator->release;
}

static bool suits_structure(const bitsift_options *options) {
    if (options->structure == BITSIFT_CLASSIC)
        return !options->seed && !options->growth && !options->bits == !options->hashes;
    if (options->bits || options->hashes || options->funnel)
        return false;
    return options->structure == BITSIFT_BLOCKED ||
           (!options->capacity && options->error_rate == 0 && !options->seed && !options->growth &&
            !(options->flags & BS_SAVED_FLAGS));
}

static bitsift_status settle_key_kind(bitsift_options *options) {
    bool is_classic = options->structure == BITSIFT_CLASSIC;
    if (is_classic && options->funnel == BITSIFT_FUNNEL_AUTO)
        options->funnel =
            options->keys == BITSIFT_KEYS_INT ? BITSIFT_FUNNEL_LONG : BITSIFT_FUNNEL_UTF8;
    bool needs_ints = options->structure == BITSIFT_BITMAP || options->funnel >= BITSIFT_FUNNEL_INT;
    if (needs_ints && options->keys == BITSIFT_KEYS_TEXT)
        options->keys = BITSIFT_KEYS_INT;
    bool agree = needs_ints == (options->keys == BITSIFT_KEYS_INT);
    return agree || options->structure == BITSIFT_BLOCKED ? BITSIFT_OK : BITSIFT_ERROR_ARGUMENT;
}

static bitsift_status copy_options(const bitsift_options *given, bitsift_options *options) {
    const size_t first_released_size = offsetof(bitsift_options, imitated_version);
    *options = (bitsift_options)BITSIFT_OPTIONS_INIT;
    if (!given)
        return BITSIFT_OK;
    /* A program built for an earlier release gets the default of each field that it lacks. One
     * built for a later release is fine while it leaves the later fields zero. */
    size_t shared = bs_min(given->struct_size, sizeof *options);
    if (shared < first_released_size ||
        !bs_is_zero((const char *)given + shared, given->struct_size - shared))
        return BITSIFT_ERROR_ARGUMENT;
    memcpy(options, given, shared);
    options->struct_size = sizeof *options;
    /* The header of 0.1 let a program use one hash in all the sets that it gave seed 0. */
    if (shared == first_released_size)
        options->flags |= BITSIFT_KEEP_SEED;
    return BITSIFT_OK;
}

static bitsift_status settle(bitsift_options *options) {
    static const bitsift_allocator default_allocator = {0};
    if (!options->allocator)
        options->allocator = &default_allocator;
    if (!in_range(options) || !suits_structure(options))
        return BITSIFT_ERROR_ARGUMENT;
    return settle_key_kind(options);
}

bitsift_status bs_read_options(const bitsift_options *given, bitsift_options *options) {
    BS_TRY(copy_options(given, options));
    return settle(options);
}

bitsift_status bs_read_options_as(bitsift_structure structure, const bitsift_options *given,
                                  bitsift_options *options) {
    BS_TRY(copy_options(given, options));
    options->structure = structure;
    return settle(options);
}

void bs_write_info(const bitsift_info *info, bitsift_info *callers) {
    size_t size = callers->struct_size;
    memcpy(callers, info, bs_min(size, sizeof *info));
    callers->struct_size = size;
}
