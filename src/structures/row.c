#include "structures/row.h"

#include "base/status.h"
#include "structures/options.h"

bitsift_status bs_row_create(const bitsift_options *options, size_t size, void **contents) {
    struct bs_row *row = *contents = bs_allocate(options->allocator, size);
    if (!row)
        return BITSIFT_ERROR_MEMORY;
    *row = (struct bs_row){
        .options = options, .kernel = bs_kernel(), .salt = bs_salt_of(options->seed)};
    return BITSIFT_OK;
}

void bs_row_release(void *contents) {
    struct bs_row *row = contents;
    bs_row_truncate(row, 0);
    bs_release(row->options->allocator, row->stages);
    bs_release(row->options->allocator, contents);
}

struct bs_region *bs_row_region(const void *contents, size_t index) {
    const struct bs_row *row = contents;
    return index < row->length ? &row->stages[index].bits.region : NULL;
}

/* The stage gets bits of its own, which are all zeros or else are to come from the storage. */
static bitsift_status append(struct bs_row *row, struct bs_stage stage,
                             struct bs_storage *storage) {
    const bitsift_allocator *allocator = row->options->allocator;
    BS_TRY(bs_dense_init(&stage.bits, allocator, stage.shape.bytes, storage));
    size_t size = row->length * sizeof stage;
    struct bs_stage *stages = bs_enlarge(allocator, row->stages, size, size + sizeof stage);
    if (!stages) {
        bs_dense_release(&stage.bits);
        return BITSIFT_ERROR_MEMORY;
    }
    row->stages = stages;
    stages[row->length++] = stage;
    return BITSIFT_OK;
}

bitsift_status bs_row_append(struct bs_row *row, const struct bs_shape *shape) {
    return append(row, (struct bs_stage){.shape = *shape}, NULL);
}

bitsift_status bs_row_append_copies(struct bs_row *row, const struct bs_stage *stages,
                                    size_t count) {
    for (size_t i = 0, before = row->length; i < count; i++) {
        if (append(row, stages[i], NULL) < 0) {
            bs_row_truncate(row, before);
            return BITSIFT_ERROR_MEMORY;
        }
        memcpy(row->stages[before + i].bits.words, stages[i].bits.words, stages[i].shape.bytes);
    }
    return BITSIFT_OK;
}

void bs_row_truncate(struct bs_row *row, size_t kept) {
    while (row->length > kept)
        bs_dense_release(&row->stages[--row->length].bits);
}

bitsift_status bs_row_start_again(struct bs_row *row, struct bs_shape shape) {
    struct bs_stage empty = {.shape = shape};
    BS_TRY(bs_dense_init(&empty.bits, row->options->allocator, shape.bytes, NULL));
    empty.bits.region.is_reshaped = true;
    bs_row_truncate(row, 0);
    row->stages[row->length++] = empty;
    return BITSIFT_OK;
}

struct bs_total bs_row_total(const struct bs_row *row) {
    struct bs_total total = {0};
    for (size_t i = 0; i < row->length; i++)
        bs_add_to_total(&total, &row->stages[i].shape);
    return total;
}

void bs_describe_total(struct bs_total total, bitsift_info *info) {
    info->stages = (uint32_t)total.stages;
    info->bytes = total.bytes + total.annex_bytes;
    info->capacity = total.capacity;
}

bitsift_info bs_describe_plan(const bitsift_options *options, const struct bs_shape *first) {
    bitsift_info info = bs_describe_options(options);
    info.stages = 1;
    info.bytes = first->bytes;
    info.capacity = first->capacity;
    return info;
}

bool bs_row_check(const struct bs_row *row, bs_stage_reader *read, size_t first_region,
                  const struct bs_descriptors *descriptors, struct bs_extent *extent) {
    if (!row->options->capacity || row->options->error_rate == 0)
        return false;
    for (size_t i = 0; first_region + i < descriptors->count; i++) {
        struct bs_stage stage = {0};
        if (!read(row, descriptors, i, &stage) || !stage.shape.bytes ||
            stage.shape.bytes > BITSIFT_MAX_BYTES || stage.shape.capacity > BS_MAX_COUNT ||
            stage.count > BS_MAX_COUNT)
            return false;
        if (i < row->length && !bs_same_placement(&stage.shape, &row->stages[i].shape))
            return false;
        extent->region_bytes[first_region + i] = bs_whole_cache_lines(stage.shape.bytes);
        extent->memory += stage.shape.bytes;
    }
    return descriptors->count > first_region;
}

bitsift_status bs_row_apply(struct bs_row *row, bs_stage_reader *read, size_t first_region,
                            const struct bs_descriptors *descriptors, struct bs_storage *storage) {
    for (size_t i = 0; first_region + i < descriptors->count; i++) {
        struct bs_stage stage = {0};
        read(row, descriptors, i, &stage);
        if (i == row->length)
            BS_TRY(append(row, stage, storage));
        stage.bits = row->stages[i].bits;
        row->stages[i] = stage;
    }
    return BITSIFT_OK;
}
