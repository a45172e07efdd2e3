/* The row of stages with which the contents of every filter start. It owns their memory. Which
 * stage takes a key, and where in it the key lies, is the structure's affair. */
#ifndef BS_ROW_H
#define BS_ROW_H

#include "pages/dense.h"
#include "structures/growth.h"

/* In place of a stage's number. */
#define BS_NO_STAGE SIZE_MAX

/* What a window counts in a stage. Both are indexed by the life less one. */
struct bs_census {
    uint64_t entries[BS_FULL_LIFE];
    uint64_t outdated[BS_FULL_LIFE]; /* those of the entries whose key has moved */
};

struct bs_stage {
    struct bs_dense bits;
    struct bs_shape shape;
    uint64_t count;          /* of the adds that set a bit, or of a table's distinct fingerprints */
    bool has_spilled;        /* some of those fingerprints may be only in the table's annex */
    struct bs_census census; /* in place of a window's count, as of its clock */
};

static inline uint64_t bs_stage_room(const struct bs_stage *stage) {
    return stage->shape.capacity - bs_min(stage->count, stage->shape.capacity);
}

struct bs_row {
    const bitsift_options *options;
    const struct bs_kernel *kernel;
    uint64_t salt;           /* of the set's seed */
    struct bs_stage *stages; /* oldest first */
    size_t length;
};

/* Makes contents of this size, with an empty row and otherwise all zeros. */
bitsift_status bs_row_create(const bitsift_options *options, size_t size, void **contents);
void bs_row_release(void *contents);
struct bs_region *bs_row_region(const void *contents, size_t index);

/* Appends an empty stage. */
bitsift_status bs_row_append(struct bs_row *row, const struct bs_shape *shape);
/* Appends copies of loaded stages, or none if it fails. */
bitsift_status bs_row_append_copies(struct bs_row *row, const struct bs_stage *stages,
                                    size_t count);
/* Releases all but the first `kept` stages. */
void bs_row_truncate(struct bs_row *row, size_t kept);
/* Leaves one empty stage of this shape. A failure changes nothing. */
bitsift_status bs_row_start_again(struct bs_row *row, struct bs_shape shape);

struct bs_total bs_row_total(const struct bs_row *row);
/* Fills in the stages, the bytes and the capacity. */
void bs_describe_total(struct bs_total total, bitsift_info *info);
/* Those, and what the options decide, for a filter that is planned with this first stage. */
bitsift_info bs_describe_plan(const bitsift_options *options, const struct bs_shape *first);

/* ---- For a structure's bs_descriptor_calls ---- */

/* Fills in a zeroed stage, but for its bits, from its descriptor. Says whether that makes sense. */
typedef bool bs_stage_reader(const struct bs_row *row, const struct bs_descriptors *descriptors,
                             size_t number, struct bs_stage *stage);

/* In both, the stages are the regions from `first_region` on. */
bool bs_row_check(const struct bs_row *row, bs_stage_reader *read, size_t first_region,
                  const struct bs_descriptors *descriptors, struct bs_extent *extent);
bitsift_status bs_row_apply(struct bs_row *row, bs_stage_reader *read, size_t first_region,
                            const struct bs_descriptors *descriptors, struct bs_storage *storage);

#endif
