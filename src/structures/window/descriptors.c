/* What a file keeps of a window filter beside its pages. docs/reference/format.md specifies it. */
#include "structures/window/window.h"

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
    for (size_t i = 0; i < window->row.length; i++) {
        const struct bs_stage *stage = &window->row.stages[i];
        stored[i] = (struct descriptor){stage->shape.bytes, stage->shape.capacity,
                                        stage->shape.slotted.slots, stage->census};
    }
}

static bool read_stage(const struct bs_row *row, const struct bs_descriptors *descriptors,
                       size_t number, struct bs_stage *stage) {
    const struct descriptor *stored = (const struct descriptor *)descriptors->items + number;
    uint64_t slots = stored->bytes / BS_CACHE_LINE_BYTES * stored->slots;
    for (size_t i = 0; i < BS_FULL_LIFE; i++)
        if (stored->census.entries[i] > slots || stored->census.outdated[i] > BS_MAX_COUNT)
            return false;
    if (number < row->length && row->stages[number].shape.capacity != stored->capacity)
        return false;
    stage->census = stored->census;
    return stored->capacity <= slots &&
           bs_read_slotted_shape(&bs_window_layout, stored->bytes, stored->slots, stored->capacity,
                                 &stage->shape);
}

static bool check_descriptors(const void *window, const struct bs_descriptors *descriptors,
                              struct bs_extent *extent) {
    const struct summary *summary = descriptors->summary;
    return summary->clock <= BITSIFT_MAX_TIME &&
           bs_row_check(window, read_stage, 0, descriptors, extent);
}

static bitsift_status apply_descriptors(void *contents, const struct bs_descriptors *descriptors,
                                        struct bs_storage *storage) {
    struct bs_window *window = contents;
    window->clock = ((const struct summary *)descriptors->summary)->clock;
    return bs_row_apply(&window->row, read_stage, 0, descriptors, storage);
}

const struct bs_descriptor_calls bs_window_descriptors = {
    .descriptor_bytes = sizeof(struct descriptor),
    .write = write_descriptors,
    .check = check_descriptors,
    .apply = apply_descriptors,
};
