/* What a file keeps of a filter with a window, beside its pages. docs/format.md specifies it. */
#include "structures/window/window.h"

#include "base/status.h"
#include "structures/fingerprints.h"

struct descriptor {
    uint64_t bytes, capacity, slots;
    struct bs_census census;
};

struct summary {
    uint64_t clock;
};

_Static_assert(sizeof(struct descriptor) == 104, "this struct is the bytes of the file");

static void write_descriptors(const void *contents, struct bs_descriptors *descriptors) {
    const struct bs_window *window = contents;
    struct descriptor *stored = descriptors->items;
    *(struct summary *)descriptors->summary = (struct summary){window->clock};
    for (size_t i = 0; i < window->stage_count; i++) {
        const struct bs_window_stage *stage = &window->stages[i];
        stored[i] = (struct descriptor){bs_window_stage_bytes(&stage->shape), stage->shape.capacity,
                                        stage->shape.geometry.slots, stage->census};
    }
}

static bool is_sound(const struct descriptor *stored) {
    uint64_t slots = stored->bytes / BS_CACHE_LINE_BYTES * stored->slots;
    if (!bs_are_allowed_lines(stored->bytes) || stored->bytes > BITSIFT_MAX_BYTES ||
        stored->slots < BS_LEAST_WINDOW_SLOTS || stored->slots > BS_MOST_WINDOW_SLOTS)
        return false;
    for (size_t i = 0; i < BS_FULL_LIFE; i++)
        if (stored->census.entries[i] > slots || stored->census.outdated[i] > BS_MAX_COUNT)
            return false;
    return stored->capacity > 0 && stored->capacity <= slots;
}

static bool check_descriptors(const void *contents, const struct bs_descriptors *descriptors,
                              struct bs_extent *extent) {
    const struct bs_window *window = contents;
    const struct descriptor *stored = descriptors->items;
    const struct summary *summary = descriptors->summary;
    if (!window->options->capacity || window->options->error_rate == 0 || !descriptors->count ||
        summary->clock > BITSIFT_MAX_TIME)
        return false;
    for (size_t i = 0; i < descriptors->count; i++) {
        if (!is_sound(&stored[i]))
            return false;
        if (i < window->stage_count) {
            const struct bs_window_shape *known = &window->stages[i].shape;
            if (bs_window_stage_bytes(known) != stored[i].bytes ||
                known->geometry.slots != stored[i].slots || known->capacity != stored[i].capacity)
                return false;
        }
        extent->region_bytes[i] = stored[i].bytes;
        extent->memory += stored[i].bytes;
    }
    return true;
}

static bitsift_status apply_descriptors(void *contents, const struct bs_descriptors *descriptors,
                                        struct bs_storage *storage) {
    struct bs_window *window = contents;
    const struct descriptor *stored = descriptors->items;
    window->clock = ((const struct summary *)descriptors->summary)->clock;
    for (size_t i = 0; i < descriptors->count; i++) {
        struct bs_window_shape shape = {
            bs_window_geometry_of(stored[i].bytes / BS_CACHE_LINE_BYTES, (unsigned)stored[i].slots),
            stored[i].capacity};
        if (i == window->stage_count)
            BS_TRY(bs_window_append(window, &shape, storage));
        window->stages[i].census = stored[i].census;
    }
    return BITSIFT_OK;
}

const struct bs_descriptor_calls bs_window_descriptors = {
    .descriptor_bytes = sizeof(struct descriptor),
    .write = write_descriptors,
    .check = check_descriptors,
    .apply = apply_descriptors,
};
